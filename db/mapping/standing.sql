-- Which work stands, and who mapped a task. States, credit, notifications, flags and reverts all read this.
--
-- Each function answers for one task as it was at the position `through` of its project's log. They return tables, even
-- of one row, because the planner then inlines them.

CREATE OR REPLACE FUNCTION end_of_time() RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 2147483647;

-- An outcome leaves a task in a new unlocked state. It stands until an UNDO names it.
CREATE OR REPLACE FUNCTION standing_outcomes(task bigint, through integer) RETURNS SETOF actions
LANGUAGE sql STABLE AS $$
    SELECT * FROM actions o
    -- Compared as a pair, the position fits only the index of a task's actions, whatever the statistics say.
    WHERE task_id = task AND (task_id, position) <= (task, through) AND is_outcome(kind)
      AND NOT EXISTS (
          SELECT FROM actions u WHERE u.task_id = task AND u.undoes = o.position AND u.position + 0 <= through
      )
$$;

CREATE OR REPLACE FUNCTION last_outcome(task bigint, through integer) RETURNS SETOF actions
LANGUAGE sql STABLE AS $$
    SELECT * FROM standing_outcomes(task, through) ORDER BY position DESC LIMIT 1
$$;

-- A reset makes a task as good as new. Sending all tasks back leaves them in the same state, but is a verdict.
CREATE OR REPLACE FUNCTION is_reset(kind action_kind, state task_state, bulk text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind = 'SET_STATE' AND state = 'TO_MAP' AND bulk IS DISTINCT FROM 'BAD';

-- A task's mapper is the author of its last mapping that stands, unless the task has been reset since.
CREATE OR REPLACE FUNCTION task_mapper(task bigint, through integer) RETURNS TABLE (mapper_id integer)
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN is_mapping(kind) THEN actor_id END FROM standing_outcomes(task, through)
    WHERE is_mapping(kind) OR is_reset(kind, state, bulk) ORDER BY position DESC LIMIT 1
$$;
