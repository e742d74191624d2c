-- The one access rule. Every query, subscription, tile, export and notification asks it.

-- The projects that exist for a viewer (null: not signed in), and their rights in each.
-- A blocked user counts as not signed in. The planner inlines this, so a filter on it is cheap.
CREATE OR REPLACE FUNCTION project_access(viewer integer)
RETURNS TABLE (
    project_id integer, role text, is_member boolean, manages boolean,
    appointed_checker boolean, may_map boolean, may_check boolean, may_take_part boolean, status text
)
LANGUAGE sql STABLE AS $$
    SELECT p.id, m.role, m.user_id IS NOT NULL, rank.manages, rank.checks,
           u.id IS NOT NULL AND (NOT p.restrict_mapping OR m.role IS NOT NULL OR rank.manages),
           u.id IS NOT NULL AND (NOT p.restrict_checking OR rank.checks),
           u.id IS NOT NULL, p.status
    FROM projects p
    LEFT JOIN users u ON u.id = viewer AND NOT u.blocked AND (u.is_admin OR NOT EXISTS (
        SELECT FROM project_blocks b WHERE b.project_id = p.id AND b.user_id = viewer
    ))
    LEFT JOIN members m ON m.project_id = p.id AND m.user_id = u.id
    CROSS JOIN LATERAL (
        SELECT (u.is_admin OR m.role = 'MANAGER') IS TRUE AS manages,
               (u.is_admin OR m.role IN ('CHECKER', 'MANAGER')) IS TRUE AS checks
    ) rank
    WHERE rank.manages OR (p.status <> 'DRAFT' AND (NOT p.private OR m.user_id IS NOT NULL))
$$;

-- Whether someone with these rights may take, or go on holding, a lock that leaves a task in this state.
-- `admit` in db/mapping/rules.py says the same of taking one, and a test holds the two equal.
CREATE OR REPLACE FUNCTION may_hold_lock(lock task_state, status text, may_map boolean, may_check boolean)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN status = 'PUBLISHED' AND CASE lock WHEN 'LOCKED_FOR_MAPPING' THEN may_map ELSE may_check END;
