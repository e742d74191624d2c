-- The one access rule. Every query, subscription, tile, export and notification asks it.

-- Membership that came only from working gives no right that the project withholds. It is dormant while the project is
-- private, unless the user sees that anyway, and it carries no role while mapping is restricted.
CREATE OR REPLACE FUNCTION membership_holds(by_working boolean, given_role text, private boolean, is_admin boolean)
RETURNS boolean LANGUAGE sql IMMUTABLE RETURN NOT (by_working AND private) OR given_role IS NOT NULL OR is_admin;

-- The higher of their own role and the one that their teams and organisation give.
CREATE OR REPLACE FUNCTION role_held(role text, by_working boolean, given_role text, restrict_mapping boolean)
RETURNS text LANGUAGE sql IMMUTABLE RETURN CASE
    WHEN 'MANAGER' IN (role, given_role) THEN 'MANAGER'
    WHEN 'CHECKER' IN (role, given_role) THEN 'CHECKER'
    WHEN given_role IS NOT NULL THEN given_role
    WHEN NOT (by_working AND restrict_mapping) THEN role
END;

-- Who is a member now, and in which role.
CREATE OR REPLACE VIEW memberships AS
SELECT m.project_id, m.user_id, role_held(m.role, m.by_working, m.given_role, p.restrict_mapping) AS role, m.joined_at,
       m.given_role
FROM members m JOIN projects p ON p.id = m.project_id JOIN users u ON u.id = m.user_id
WHERE membership_holds(m.by_working, m.given_role, p.private, u.is_admin);

-- The level that is asked for, if the one that is held is lower.
CREATE OR REPLACE FUNCTION level_lacked(asked text, held text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN asked <> 'BEGINNER' AND held NOT IN (asked, 'ADVANCED') THEN asked END;

-- The projects that exist for a viewer (null: not signed in), and their rights in each.
-- A blocked user counts as not signed in. The planner inlines this, so a filter on it is cheap.
-- `map_needs` and `check_needs` name a level or 'LICENCE' if their role allows the work and that keeps them from it.
CREATE OR REPLACE FUNCTION project_access(viewer integer)
RETURNS TABLE (
    project_id integer, role text, is_member boolean, manages boolean,
    appointed_checker boolean, may_map boolean, may_check boolean, may_take_part boolean, status text,
    map_needs text, check_needs text
)
LANGUAGE sql STABLE AS $$
    SELECT p.id, rank.role, m.user_id IS NOT NULL, rank.manages, rank.checks AND lacks.check_level IS NULL,
           by_role.maps AND lacks.map_level IS NULL AND lacks.licence IS NULL,
           by_role.checks AND lacks.check_level IS NULL AND lacks.licence IS NULL,
           u.id IS NOT NULL, p.status,
           CASE WHEN by_role.maps THEN coalesce(lacks.map_level, lacks.licence) END,
           CASE WHEN by_role.checks THEN coalesce(lacks.check_level, lacks.licence) END
    FROM projects p
    LEFT JOIN users u ON u.id = viewer AND NOT u.blocked AND (u.is_admin OR NOT EXISTS (
        SELECT FROM project_blocks b WHERE b.project_id = p.id AND b.user_id = viewer
    ))
    LEFT JOIN members m ON m.project_id = p.id AND m.user_id = viewer AND u.id IS NOT NULL
        AND membership_holds(m.by_working, m.given_role, p.private, u.is_admin)
    CROSS JOIN LATERAL (
        SELECT role_held(m.role, m.by_working, m.given_role, p.restrict_mapping) AS role,
               (u.is_admin OR 'MANAGER' IN (m.role, m.given_role)) IS TRUE AS manages,
               (u.is_admin OR m.role <> 'MAPPER' OR m.given_role <> 'MAPPER') IS TRUE AS checks
    ) rank
    CROSS JOIN LATERAL (
        SELECT u.id IS NOT NULL AND (NOT p.restrict_mapping OR rank.role IS NOT NULL OR rank.manages) AS maps,
               u.id IS NOT NULL AND (NOT p.restrict_checking OR rank.checks) AS checks
    ) by_role
    CROSS JOIN LATERAL (
        -- No level is asked of managers, or of someone who was given the role by name.
        SELECT CASE WHEN (rank.manages OR (m.role IS NOT NULL AND NOT m.by_working)) IS NOT TRUE
                    THEN level_lacked(p.map_level, u.level) END AS map_level,
               CASE WHEN (rank.manages OR m.role = 'CHECKER') IS NOT TRUE
                    THEN level_lacked(p.check_level, u.level) END AS check_level,
               CASE WHEN p.licence_id IS NOT NULL AND NOT EXISTS (
                   SELECT FROM licence_acceptances l WHERE l.user_id = viewer AND l.licence_id = p.licence_id
               ) THEN 'LICENCE' END AS licence
    ) lacks
    WHERE rank.manages OR (p.status <> 'DRAFT' AND (NOT p.private OR m.user_id IS NOT NULL))
$$;

-- Whether someone with these rights may take, or go on holding, a lock that leaves a task in this state.
-- `admit` in db/mapping/rules.py says the same of taking one, and a test holds the two equal.
CREATE OR REPLACE FUNCTION may_hold_lock(lock task_state, status text, may_map boolean, may_check boolean)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN status = 'PUBLISHED' AND CASE lock WHEN 'LOCKED_FOR_MAPPING' THEN may_map ELSE may_check END;
