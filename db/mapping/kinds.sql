-- What SQL may ask about a kind of action. The answers come from the table in kinds.py, which explains each trait.

CREATE OR REPLACE FUNCTION takes_lock(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.TAKES_LOCK}});

CREATE OR REPLACE FUNCTION ends_lock(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.ENDS_LOCK}});

CREATE OR REPLACE FUNCTION is_outcome(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.OUTCOME}});

CREATE OR REPLACE FUNCTION is_mapping(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.MAPPING}});

CREATE OR REPLACE FUNCTION is_verdict(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.VERDICT}});

CREATE OR REPLACE FUNCTION moves_task(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.MOVES}});

CREATE OR REPLACE FUNCTION is_remark(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.REMARK}});

CREATE OR REPLACE FUNCTION is_told(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.TOLD}});

CREATE OR REPLACE FUNCTION is_judged_by_flags(kind action_kind) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ({{Trait.FLAGGED}});
