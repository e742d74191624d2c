"""Appending to the log in one round trip.

Locks are taken in one order: the project (shared), the retry key, the user, tasks ascending, and last the
end of the log. The rules are decided beforehand, on a plain read. These functions only check that what was
read still holds, and return null, with nothing written, when it does not.
"""

from alembic import op

revision = "0005"
down_revision = "0004"

# See the migration before this one.
BY_INDEX = """
    SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
    SET jit = off SET plan_cache_mode = force_generic_plan
"""


def upgrade() -> None:
    op.execute(f"""
    -- What the rules need to know of a user in each project that exists for them.
    CREATE FUNCTION standings(actor integer) RETURNS TABLE (
        project_id integer, role text, is_member boolean, manages boolean, appointed_checker boolean,
        may_map boolean, may_check boolean, may_take_part boolean, revision integer, status text,
        lock_seconds integer, allow_self_checking boolean, now timestamptz, holds_lock boolean
    ) LANGUAGE sql STABLE AS $$
        SELECT a.*, p.revision, p.status, p.lock_seconds, p.allow_self_checking, now(),
               EXISTS (SELECT FROM task_heads WHERE holder_id = actor AND expires_at + interval '0' > now())
        FROM project_access(actor) a JOIN projects p ON p.id = a.project_id
    $$;

    -- All that one decision needs, from one snapshot. With null for the tasks, all that a pick needs.
    CREATE FUNCTION read_situation(actor integer, project integer, wanted bigint[], retry_key text) RETURNS json
    LANGUAGE plpgsql STABLE {BY_INDEX} AS $$
    BEGIN
        RETURN (SELECT to_json(situation) FROM (
            SELECT s.*,
                -- Each task, and whether the actor's last lock on it expired.
                ARRAY(
                    SELECT json_build_array(h, CASE WHEN h.holder_id IS DISTINCT FROM actor THEN (
                        SELECT (SELECT kind = 'EXPIRE' FROM actions
                                WHERE task_id = h.task_id AND previous = mine.position)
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
            FROM standings(actor) s WHERE s.project_id = project
        ) situation);
    END $$;

    CREATE TYPE step AS (
        task integer, kind action_kind, state task_state, previous integer, undoes integer,
        hold_seconds integer, hold_until timestamptz, text text
    );

    -- Numbers and inserts comments, and steps whose tasks the caller has locked. Gives the first one's position.
    CREATE FUNCTION write_steps(project integer, actor integer, steps step[]) RETURNS integer
    LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE
        tail integer;
        moment timestamptz;
    BEGIN
        -- Waiters queue for this lock in order. On the row itself, all would wake at each commit and chase it.
        PERFORM pg_advisory_xact_lock(3, project);
        SELECT position, last_at INTO STRICT tail, moment FROM project_totals WHERE project_id = project;
        moment := greatest(moment, clock_timestamp());

        WITH texts AS (
            INSERT INTO action_texts (project_id, position, text)
            SELECT project, tail + s.ordinality, s.text
            FROM unnest(steps) WITH ORDINALITY s WHERE s.text IS NOT NULL
        )
        INSERT INTO actions (project_id, position, at, task_number, kind, state, actor_id, previous, undoes,
                             expires_at)
        SELECT project, tail + s.ordinality, moment, s.task, s.kind,
               coalesce(s.state, (SELECT state FROM task_heads WHERE task_id = task_id(project, s.task))),
               actor, s.previous, s.undoes, least(moment + s.hold_seconds * interval '1 second', s.hold_until)
        FROM unnest(steps) WITH ORDINALITY s;
        RETURN tail + 1;
    END $$;

    -- Each action in a range of positions, with its task as it is now.
    CREATE FUNCTION changes_between(project integer, first integer, last integer) RETURNS json
    LANGUAGE plpgsql STABLE {BY_INDEX} AS $$
    BEGIN
        RETURN (
            SELECT json_agg(json_build_array(
                a,
                (SELECT text FROM action_texts t WHERE t.project_id = project AND t.position = a.position),
                (SELECT h FROM task_heads h WHERE h.task_id = a.task_id)
            ) ORDER BY a.position)
            FROM actions a WHERE a.project_id = project AND a.position BETWEEN first AND last
        );
    END $$;

    -- Whether the project and the user are still as they were read. A null actor is the server.
    CREATE FUNCTION take_turn(
        project integer, read_revision integer, actor integer, retry_key text, takes_lock boolean
    ) RETURNS boolean LANGUAGE plpgsql {BY_INDEX} AS $$
    BEGIN
        PERFORM pg_advisory_xact_lock_shared(1, project);
        IF actor IS NULL THEN
            RETURN true;
        END IF;
        IF retry_key IS NOT NULL THEN
            IF NOT claim_retry_key(actor, retry_key) THEN
                RETURN false;
            END IF;
        END IF;
        PERFORM FROM users WHERE id = actor AND NOT blocked FOR NO KEY UPDATE;
        RETURN FOUND AND EXISTS (SELECT FROM projects WHERE id = project AND revision = read_revision)
           AND NOT (takes_lock AND EXISTS (SELECT FROM task_heads WHERE holder_id = actor));
    END $$;

    CREATE FUNCTION finish_turn(
        project integer, actor integer, retry_key text, request bytea, takes_lock boolean, steps step[]
    ) RETURNS json LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE
        first integer;
        last integer;
    BEGIN
        IF takes_lock AND NOT EXISTS (SELECT FROM members WHERE project_id = project AND user_id = actor) THEN
            INSERT INTO members (project_id, user_id, role)
            SELECT id, actor, CASE WHEN NOT restrict_mapping THEN 'MAPPER' END FROM projects WHERE id = project;
        END IF;
        first := write_steps(project, actor, steps);
        last := first + cardinality(steps) - 1;
        IF retry_key IS NOT NULL THEN
            INSERT INTO retry_keys (user_id, key, fingerprint, result)
            VALUES (actor, retry_key, request, ARRAY[first, last]);
        END IF;
        RETURN changes_between(project, first, last);
    END $$;

    CREATE FUNCTION append_steps(
        project integer, read_revision integer, actor integer, retry_key text, request bytea, decided json
    ) RETURNS json LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE
        steps step[] := ARRAY(SELECT json_populate_recordset(NULL::step, decided));
        takes_lock boolean := (steps[1]).kind IN ('MAP', 'CHECK');
        next step;
    BEGIN
        IF NOT take_turn(project, read_revision, actor, retry_key, takes_lock) THEN
            RETURN NULL;
        END IF;
        -- A comment locks no task, or picks would pass over it. It reads the state once it has the end of the log.
        FOR next IN SELECT * FROM unnest(steps) WHERE kind <> 'COMMENT' ORDER BY task LOOP
            PERFORM FROM task_heads WHERE task_id = task_id(project, next.task) AND position = next.previous
                -- The deadline may have passed since the read.
                AND (next.kind = 'EXPIRE' OR (expires_at + interval '0' <= clock_timestamp()) IS NOT TRUE)
            FOR NO KEY UPDATE;
            IF NOT FOUND THEN
                RETURN NULL;
            END IF;
        END LOOP;
        RETURN finish_turn(project, actor, retry_key, request, takes_lock, steps);
    END $$;

    -- Picks a task and locks it in one step, passing over those that others are taking right now.
    CREATE FUNCTION append_pick(
        project integer, read_revision integer, actor integer, retry_key text, request bytea, decided json,
        not_mapped_by integer
    ) RETURNS json LANGUAGE plpgsql {BY_INDEX} SET enable_sort = off AS $$
    DECLARE
        pick step := json_populate_record(NULL::step, decided);
        urgent boolean;
        start integer;
    BEGIN
        IF NOT take_turn(project, read_revision, actor, retry_key, true) THEN
            RETURN NULL;
        END IF;
        IF pick.kind = 'CHECK' THEN
            SELECT number, position INTO pick.task, pick.previous FROM tasks_to_check
            WHERE project_id = project AND (mapper_id = not_mapped_by) IS NOT TRUE
            ORDER BY outcome_position DESC LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
        ELSE
            -- Hashed numbers scatter the tasks on a ring. Go round it from a random point.
            <<search>>
            FOREACH urgent IN ARRAY ARRAY[true, false] LOOP
                FOREACH start IN ARRAY ARRAY[floor(random() * 4294967295) - 2147483648, -2147483648] LOOP
                    SELECT number, position INTO pick.task, pick.previous FROM task_heads
                    WHERE project_id = project AND state = 'TO_MAP' AND priority = urgent
                      AND hashint4(number) >= start
                    ORDER BY hashint4(number) LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;
                    EXIT search WHEN FOUND;
                END LOOP;
            END LOOP;
        END IF;
        IF pick.task IS NULL THEN
            RETURN NULL;
        END IF;
        RETURN finish_turn(project, actor, retry_key, request, true, ARRAY[pick]);
    END $$;
    """)
