-- The roles that teams and organisations give. `members.given_role` holds them, so the access rule reads one table.

CREATE OR REPLACE VIEW given_roles AS
SELECT project_id, user_id,
       CASE WHEN bool_or(role = 'MANAGER') THEN 'MANAGER' WHEN bool_or(role = 'CHECKER') THEN 'CHECKER' ELSE 'MAPPER' END
       AS role
FROM (
    SELECT r.project_id, m.user_id, r.role FROM team_roles r JOIN team_members m USING (team_id)
    WHERE m.status = 'MEMBER'
    UNION ALL
    SELECT p.id, m.user_id, 'MANAGER' FROM projects p JOIN organisation_managers m USING (organisation_id)
) given
WHERE NOT EXISTS (SELECT FROM project_blocks b WHERE b.project_id = given.project_id AND b.user_id = given.user_id)
GROUP BY project_id, user_id;

-- Makes `members` agree with that view in these projects, for one person or, with null, for everyone.
CREATE OR REPLACE FUNCTION give_roles(changed integer[], person integer) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    -- No block holds against a manager of the project's organisation.
    DELETE FROM project_blocks b USING projects p JOIN organisation_managers m USING (organisation_id)
    WHERE p.id = ANY (changed) AND b.project_id = p.id AND b.user_id = m.user_id;

    -- A full join is always hashed or merged, so stale statistics cannot make it quadratic.
    WITH wrong AS MATERIALIZED (
        SELECT project_id, user_id, due.role, held.direct
        FROM (SELECT * FROM given_roles WHERE project_id = ANY (changed) AND (person IS NULL OR user_id = person)) due
        FULL JOIN (
            SELECT * FROM members
            WHERE project_id = ANY (changed) AND (person IS NULL OR user_id = person) AND given_role IS NOT NULL
        ) held USING (project_id, user_id)
        WHERE due.role IS DISTINCT FROM held.given_role
    ), ended AS (
        DELETE FROM members m USING wrong
        WHERE m.project_id = wrong.project_id AND m.user_id = wrong.user_id AND wrong.role IS NULL AND NOT wrong.direct
    )
    INSERT INTO members (project_id, user_id, direct, given_role)
    SELECT project_id, user_id, direct IS TRUE, role FROM wrong WHERE role IS NOT NULL OR direct
    ON CONFLICT (project_id, user_id) DO UPDATE SET given_role = excluded.given_role;
END $$;
