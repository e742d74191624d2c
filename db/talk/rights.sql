-- Who may take part in a project's messages and forums. It builds on the one access rule.

-- The projects that exist for a viewer, with their audience in each. Everyone in one audience sees the same topics.
-- An OUTSIDER, signed in or not, is neither a member nor an admin.
CREATE OR REPLACE FUNCTION talk_access(viewer integer)
RETURNS TABLE (
    project_id integer, role text, is_member boolean, manages boolean, appointed_checker boolean, may_map boolean,
    may_check boolean, may_take_part boolean, status text, map_needs text, check_needs text,
    audience text, messages boolean, forums boolean
)
LANGUAGE sql STABLE AS $$
    SELECT a.*, CASE WHEN a.manages THEN 'MANAGER' WHEN a.is_member THEN coalesce(a.role, 'MEMBER') ELSE 'OUTSIDER' END,
           p.messages_enabled, p.forums_enabled
    FROM project_access(viewer) a JOIN projects p ON p.id = a.project_id
$$;

-- Whether a message may reach someone, and be read by them. An outsider has only help: a message to the managers, and
-- the replies that follow from it.
CREATE OR REPLACE FUNCTION may_have_message(audience text, may_take_part boolean, is_help boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN may_take_part AND (audience <> 'OUTSIDER' OR is_help);

-- These two spare most texts the parser in db/core/markdown.py, which decides whom a text calls or names.
CREATE OR REPLACE FUNCTION may_call_group(words text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN words ~* '#(managers|checkers|contributors)';

CREATE OR REPLACE FUNCTION may_name_someone(words text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN words ~ '[@\uff20]' OR may_call_group(words);
