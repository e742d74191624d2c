-- Who sees and manages organisations and teams. Every organisation is public.

CREATE OR REPLACE FUNCTION organisations_managed(viewer integer) RETURNS TABLE (organisation_id integer)
LANGUAGE sql STABLE AS $$
    SELECT o.id FROM organisations o JOIN users u ON u.id = viewer AND NOT u.blocked
    WHERE u.is_admin OR EXISTS (SELECT FROM organisation_managers WHERE organisation_id = o.id AND user_id = viewer)
$$;

-- The teams that exist for a viewer, and where the viewer stands in each.
-- Whoever manages a project sees its teams, so that they can tell where its members come from.
CREATE OR REPLACE FUNCTION team_access(viewer integer)
RETURNS TABLE (team_id integer, status text, manages boolean, read_through integer) LANGUAGE sql STABLE AS $$
    SELECT t.id, m.status, rank.manages, m.read_through
    FROM teams t
    LEFT JOIN users u ON u.id = viewer AND NOT u.blocked
    LEFT JOIN team_members m ON m.team_id = t.id AND m.user_id = u.id
    CROSS JOIN LATERAL (
        SELECT m.manager IS TRUE OR t.organisation_id IN (SELECT * FROM organisations_managed(viewer)) AS manages
    ) rank
    WHERE NOT t.private OR m.status IN ('MEMBER', 'INVITED') OR rank.manages OR EXISTS (
        SELECT FROM team_roles r JOIN project_access(viewer) a USING (project_id) WHERE r.team_id = t.id AND a.manages
    )
$$;
