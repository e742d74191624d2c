-- Who sees which posts, and which of them are new to whom. An audience is the members who have one role, or outsiders.

CREATE OR REPLACE FUNCTION admits(roles text[], audience text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN roles IS NULL OR audience = 'MANAGER' OR audience = ANY (roles);

CREATE OR REPLACE FUNCTION forum_admits(is_public boolean, roles text[], audience text) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN (is_public OR audience <> 'OUTSIDER') AND admits(roles, audience);

-- Joining on the project too lets the planner go from a topic straight to one membership.
CREATE OR REPLACE VIEW topic_audiences AS
SELECT f.project_id, t.forum_id, t.id AS topic_id, audience
FROM topics t JOIN forums f ON f.id = t.forum_id AND f.project_id = t.project_id,
     (VALUES ('OUTSIDER'), ('MEMBER'), ('MAPPER'), ('CHECKER'), ('MANAGER')) known (audience)
WHERE forum_admits(f.public, f.roles, audience) AND admits(t.roles, audience);

-- Each approved post, once for each audience that sees it.
CREATE OR REPLACE VIEW shown_posts AS
SELECT a.*, p.id AS post_id, p.number, p.author_id, p.shown
FROM topic_audiences a JOIN posts p ON p.topic_id = a.topic_id WHERE p.status = 'APPROVED';

-- What "new" means. Ask it for one audience.
CREATE OR REPLACE VIEW member_posts AS
SELECT m.user_id, s.project_id, s.audience, s.forum_id, s.topic_id, s.post_id, s.number,
       s.author_id <> m.user_id AND NOT s.shown @> m.joined_at AND (r.read @> s.number) IS NOT TRUE AS is_new
FROM members m JOIN shown_posts s ON s.project_id = m.project_id
LEFT JOIN topic_reads r ON r.user_id = m.user_id AND r.topic_id = s.topic_id;

-- Someone sees a post if these hold their `forum_audience`. Ask it once for a post, however many people that concerns.
CREATE OR REPLACE FUNCTION audiences_of(post integer) RETURNS text[] LANGUAGE plpgsql STABLE STRICT {{BY_INDEX}} AS $$
BEGIN
    RETURN ARRAY(SELECT audience FROM shown_posts WHERE post_id = post);
END $$;

-- Null where they see no forum of the project.
CREATE OR REPLACE FUNCTION forum_audience(viewer integer, project integer) RETURNS text
LANGUAGE plpgsql STABLE {{BY_INDEX}} AS $$
BEGIN
    RETURN (SELECT audience FROM talk_access(viewer) WHERE project_id = project AND forums);
END $$;
