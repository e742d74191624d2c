-- The read that comes before an append.

-- What the rules need to know of a user in each project that exists for them.
CREATE OR REPLACE FUNCTION participation(actor integer) RETURNS TABLE (
    project_id integer, role text, is_member boolean, manages boolean, appointed_checker boolean,
    may_map boolean, may_check boolean, may_take_part boolean, status text, map_needs text, check_needs text,
    revision integer, lock_seconds integer, allow_self_checking boolean, now timestamptz, holds_lock boolean,
    is_admin boolean, level text, thresholds text
) LANGUAGE sql STABLE AS $$
    SELECT a.*, p.revision, p.lock_seconds, p.allow_self_checking, now(),
           EXISTS (SELECT FROM task_heads WHERE holder_id = actor AND expires_at + interval '0' > now()),
           (SELECT is_admin FROM users WHERE id = actor), (SELECT level FROM users WHERE id = actor),
           CASE WHEN p.map_level <> 'BEGINNER' OR p.check_level <> 'BEGINNER'
                THEN (SELECT value FROM server_facts WHERE name = 'levels') END
    FROM project_access(actor) a JOIN projects p ON p.id = a.project_id
$$;

-- For each question, all that its decision needs, from one snapshot. With no tasks wanted, all that a pick needs.
CREATE OR REPLACE FUNCTION read_situations(questions json) RETURNS json LANGUAGE plpgsql STABLE {{BY_INDEX}} AS $$
BEGIN
    RETURN (SELECT json_agg((SELECT to_json(situation) FROM (
        SELECT s.*, (SELECT position FROM project_totals WHERE project_id = project) AS position,
            -- Each task, and the kind of action by which someone else ended the actor's last lock on it, if one did.
            ARRAY(
                SELECT json_build_array(h, CASE WHEN h.holder_id IS DISTINCT FROM actor THEN (
                    SELECT (SELECT kind FROM actions
                            WHERE task_id = h.task_id AND previous = mine.position AND actor_id IS DISTINCT FROM actor)
                    FROM actions mine
                    WHERE task_id = h.task_id AND actor_id + 0 = actor AND expires_at IS NOT NULL
                    ORDER BY position DESC LIMIT 1
                ) END)
                FROM task_heads h WHERE task_id = ANY (wanted)
            ) AS tasks,
            ARRAY(
                SELECT h FROM task_heads h WHERE holder_id = actor AND expires_at + interval '0' <= now()
                UNION ALL
                (SELECT h FROM task_heads h
                 WHERE wanted IS NULL AND expires_at <= now() AND project_id = project
                 ORDER BY expires_at LIMIT 500)
            ) AS overdue,
            (SELECT json_build_array(encode(fingerprint, 'hex'), result) FROM retry_keys
             WHERE user_id = actor AND key = retry_key) AS earlier
        FROM participation(actor) s WHERE s.project_id = project
    ) situation) ORDER BY ordinality)
    FROM ROWS FROM (
        json_to_recordset(questions) AS (actor integer, project integer, wanted bigint[], retry_key text)
    ) WITH ORDINALITY);
END $$;
