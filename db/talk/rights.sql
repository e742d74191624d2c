-- Who may take part in a project's messages and forums. It builds on the one access rule.

-- Of the projects that exist for a viewer, those whose messages and forums are open to them.
-- Everyone in one audience sees the same topics.
CREATE OR REPLACE FUNCTION talk_access(viewer integer)
RETURNS TABLE (
    project_id integer, role text, is_member boolean, manages boolean, appointed_checker boolean, may_map boolean,
    may_check boolean, may_take_part boolean, status text, audience text, messages boolean, forums boolean
)
LANGUAGE sql STABLE AS $$
    SELECT a.*, CASE WHEN a.manages THEN 'MANAGER' ELSE coalesce(a.role, 'MEMBER') END,
           p.messages_enabled, p.forums_enabled
    FROM project_access(viewer) a JOIN projects p ON p.id = a.project_id
    WHERE a.is_member OR a.manages
$$;
