"""Appending to the log in one round trip, for any number of callers.

The rules are decided beforehand, on a plain read. These functions only check that what was read still holds.
They wait for two locks: the project (shared), and then the end of its log, under which all its tasks stand still.
A user or a retry key that is busy elsewhere is passed over, so that one caller never holds up the others.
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

    -- For each question, all that its decision needs, from one snapshot. With no tasks wanted, all that a pick needs.
    CREATE FUNCTION read_situations(questions json) RETURNS json LANGUAGE plpgsql STABLE {BY_INDEX} AS $$
    BEGIN
        RETURN (SELECT json_agg((SELECT to_json(situation) FROM (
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
        ) situation) ORDER BY ordinality)
        FROM ROWS FROM (
            json_to_recordset(questions) AS (actor integer, project integer, wanted bigint[], retry_key text)
        ) WITH ORDINALITY);
    END $$;

    CREATE TYPE step AS (
        actor integer, task integer, kind action_kind, state task_state, previous integer, undoes integer,
        hold_seconds integer, hold_until timestamptz, text text
    );

    -- Numbers and inserts steps. The caller has the project to itself, or the end of its log.
    CREATE FUNCTION write_steps(project integer, steps step[]) RETURNS void LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE
        tail integer;
        moment timestamptz;
    BEGIN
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
               s.actor, s.previous, s.undoes, least(moment + s.hold_seconds * interval '1 second', s.hold_until)
        FROM unnest(steps) WITH ORDINALITY s;
    END $$;

    -- One row: each action in a range of positions, with its task as it is now. The planner inlines this.
    CREATE FUNCTION changes_between(project integer, first integer, last integer) RETURNS TABLE (changes json)
    LANGUAGE sql STABLE AS $$
        SELECT coalesce(json_agg(json_build_array(
            a,
            (SELECT text FROM action_texts t WHERE t.project_id = project AND t.position = a.position),
            (SELECT h FROM task_heads h WHERE h.task_id = a.task_id)
        ) ORDER BY a.position), '[]')
        FROM actions a WHERE a.project_id = project AND a.position BETWEEN first AND last
    $$;

    CREATE TYPE turn AS (
        steps step[], actor integer, revision integer, retry_key text, fingerprint text, not_mapped_by integer
    );

    -- The next two run only inside append_turns, with its settings.

    -- Holds the user and their key until the commit, if both are free and still as they were read.
    CREATE FUNCTION take_user(actor integer, retry_key text, takes_lock boolean) RETURNS boolean
    LANGUAGE plpgsql AS $$
    BEGIN
        IF retry_key IS NOT NULL THEN
            IF NOT pg_try_advisory_xact_lock(retry_key_lock(actor, retry_key)) THEN
                RETURN false;
            ELSIF NOT claim_retry_key(actor, retry_key) THEN
                RETURN false;
            END IF;
        END IF;
        PERFORM FROM users WHERE id = actor AND NOT blocked FOR NO KEY UPDATE SKIP LOCKED;
        IF FOUND AND takes_lock THEN
            RETURN NOT EXISTS (SELECT FROM task_heads WHERE holder_id = actor);
        END IF;
        RETURN FOUND;
    END $$;

    -- Gives the step a task, or leaves it without one.
    CREATE FUNCTION pick_task(project integer, INOUT pick step, not_mapped_by integer, taken integer[])
    LANGUAGE plpgsql SET enable_sort = off AS $$
    DECLARE
        urgent boolean;
        start integer;
    BEGIN
        IF pick.kind = 'CHECK' THEN
            SELECT number, position INTO pick.task, pick.previous FROM tasks_to_check
            WHERE project_id = project AND (mapper_id = not_mapped_by) IS NOT TRUE AND number <> ALL (taken)
            ORDER BY outcome_position DESC LIMIT 1;
            RETURN;
        END IF;
        -- Hashed numbers scatter the tasks on a ring. Go round it from a random point.
        FOREACH urgent IN ARRAY ARRAY[true, false] LOOP
            FOREACH start IN ARRAY ARRAY[floor(random() * 4294967295) - 2147483648, -2147483648] LOOP
                SELECT number, position INTO pick.task, pick.previous FROM task_heads
                WHERE project_id = project AND state = 'TO_MAP' AND priority = urgent
                  AND hashint4(number) >= start AND number <> ALL (taken)
                ORDER BY hashint4(number) LIMIT 1;
                IF FOUND THEN
                    RETURN;
                END IF;
            END LOOP;
        END LOOP;
    END $$;

    -- Turns have different actors. For each, the answer is its changes, or null if its read no longer holds, or an
    -- empty list if there is nothing to pick. In those two cases, nothing of it is written.
    CREATE FUNCTION append_turns(project integer, turns json) RETURNS json LANGUAGE plpgsql {BY_INDEX} AS $$
    DECLARE
        current_revision integer;
        tail integer;
        turn record;
        takes_lock boolean;
        next step;
        own step[];
        accepted step[] := ARRAY[]::step[];
        -- The tasks that the accepted steps move, whose heads do not show it yet, and their new states.
        moved integer[] := ARRAY[]::integer[];
        moved_to task_state[];
        firsts integer[] := array_fill(NULL::integer, ARRAY[json_array_length(turns)]);
        lasts integer[] := firsts;
        place integer;
    BEGIN
        PERFORM pg_advisory_xact_lock_shared(1, project), pg_advisory_xact_lock(3, project);
        SELECT p.revision, t.position INTO current_revision, tail
        FROM projects p JOIN project_totals t ON t.project_id = p.id WHERE p.id = project;

        <<each_turn>>
        -- Picks go first, because they could not see a task that another turn has just freed.
        FOR turn IN
            SELECT * FROM json_populate_recordset(NULL::turn, turns) WITH ORDINALITY
            ORDER BY steps[1].task IS NOT NULL, ordinality
        LOOP
            place := turn.ordinality;
            takes_lock := (turn.steps[1]).kind IN ('MAP', 'CHECK');
            IF turn.actor IS NOT NULL THEN
                CONTINUE WHEN turn.revision IS DISTINCT FROM current_revision
                           OR NOT take_user(turn.actor, turn.retry_key, takes_lock);
            END IF;
            own := ARRAY[]::step[];
            FOREACH next IN ARRAY turn.steps LOOP
                IF next.kind = 'COMMENT' THEN
                    next.state := moved_to[array_position(moved, next.task)];
                ELSIF next.task IS NULL THEN
                    next := pick_task(project, next, turn.not_mapped_by, moved);
                    IF next.task IS NULL THEN
                        -- A lock that has run out since the read may free one.
                        CONTINUE each_turn WHEN EXISTS (
                            SELECT FROM task_heads
                            WHERE expires_at <= (SELECT clock_timestamp()) AND project_id = project
                        );
                        EXIT;
                    END IF;
                ELSE
                    PERFORM FROM task_heads WHERE task_id = task_id(project, next.task) AND position = next.previous
                        -- The deadline may have passed since the read.
                        AND (next.kind = 'EXPIRE' OR (expires_at + interval '0' <= clock_timestamp()) IS NOT TRUE);
                    CONTINUE each_turn WHEN NOT FOUND OR next.task = ANY (moved);
                END IF;
                next.actor := turn.actor;
                own := own || next;
            END LOOP;

            firsts[place] := tail + cardinality(accepted) + 1;
            accepted := accepted || own;
            lasts[place] := tail + cardinality(accepted);
            CONTINUE WHEN cardinality(own) = 0;
            FOREACH next IN ARRAY own LOOP
                CONTINUE WHEN next.kind = 'COMMENT';
                moved := moved || next.task;
                moved_to := moved_to || next.state;
            END LOOP;
            IF takes_lock THEN
                IF NOT EXISTS (SELECT FROM members WHERE project_id = project AND user_id = turn.actor) THEN
                    INSERT INTO members (project_id, user_id, role)
                    SELECT id, turn.actor, CASE WHEN NOT restrict_mapping THEN 'MAPPER' END
                    FROM projects WHERE id = project;
                END IF;
            END IF;
            IF turn.retry_key IS NOT NULL THEN
                INSERT INTO retry_keys (user_id, key, fingerprint, result)
                SELECT turn.actor, turn.retry_key, decode(turn.fingerprint, 'hex'), ARRAY[firsts[place], lasts[place]];
            END IF;
        END LOOP;

        IF cardinality(accepted) > 0 THEN
            PERFORM write_steps(project, accepted);
        END IF;
        RETURN (
            SELECT json_agg(CASE WHEN first IS NOT NULL THEN changes END ORDER BY ordinality)
            FROM unnest(firsts, lasts) WITH ORDINALITY written (first, last), changes_between(project, first, last)
        );
    END $$;
    """)
