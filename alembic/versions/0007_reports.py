"""Flat reporting tables, and the functions that say how their rows follow from the log.

Each function takes some tasks of one project and reads only their histories. The sweep passes the tasks that a
stretch of the log touched, and a rebuild passes all.
"""

from alembic import op

revision = "0007"
down_revision = "0006"

# See the migration 0004.
BY_INDEX = """
    SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
    SET jit = off SET plan_cache_mode = force_generic_plan
"""

MAPS = "kind IN ('FINISH', 'UNMAPPABLE')"
CHECKS = "kind IN ('GOOD', 'BAD')"


def net_change(state: str) -> str:
    return f"sum(count(*) FILTER (WHERE became = '{state}') - count(*) FILTER (WHERE was = '{state}')) OVER by_day"


def upgrade() -> None:
    op.execute(f"""
    CREATE TABLE task_reports (
        task_id bigint PRIMARY KEY,
        project_id integer NOT NULL REFERENCES projects ON DELETE CASCADE,
        rounds integer NOT NULL,
        mappers integer NOT NULL,
        bad_verdicts integer NOT NULL,
        mapping_ms bigint NOT NULL,
        checking_ms bigint NOT NULL
    );
    CREATE INDEX task_reports_by_rounds ON task_reports (project_id, rounds, (mapping_ms + checking_ms), task_id);
    CREATE INDEX task_reports_by_mappers ON task_reports (project_id, mappers, (mapping_ms + checking_ms), task_id);
    CREATE INDEX task_reports_by_bad ON task_reports (project_id, bad_verdicts, (mapping_ms + checking_ms), task_id);
    CREATE INDEX task_reports_by_time ON task_reports (project_id, (mapping_ms + checking_ms), task_id);

    CREATE TABLE user_reports (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        user_id integer,
        mapped integer NOT NULL,
        checked integer NOT NULL,
        sent_back integer NOT NULL,
        mapping_ms bigint NOT NULL,
        checking_ms bigint NOT NULL,
        -- The latest end of their locks. The rest of a batch adds only the time after it.
        counted_until timestamptz,
        PRIMARY KEY (project_id, user_id)
    );
    CREATE INDEX user_reports_by_user ON user_reports (user_id);

    -- Tasks by resting state at the end of a UTC day.
    CREATE TABLE day_reports (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        day date,
        to_map integer NOT NULL,
        to_check integer NOT NULL,
        done integer NOT NULL,
        unmappable integer NOT NULL,
        PRIMARY KEY (project_id, day)
    );

    -- What was taken out of the reports, and stays out until it is refreshed.
    CREATE TABLE report_removals (
        entity text CHECK (entity IN ('project', 'task', 'user')),
        record_id bigint,
        project_id integer REFERENCES projects ON DELETE CASCADE CHECK ((project_id IS NULL) = (entity = 'user')),
        PRIMARY KEY (entity, record_id)
    );

    CREATE TABLE statistics_opt_outs (user_id integer PRIMARY KEY REFERENCES users);

    -- The order leaves the planner only the primary key.
    CREATE FUNCTION tasks_acted_on(project integer, after integer, through integer) RETURNS bigint[]
    LANGUAGE sql STABLE {BY_INDEX} SET enable_sort = off AS $$
        SELECT ARRAY(SELECT DISTINCT unnest(ARRAY(
            SELECT task_id FROM actions
            WHERE project_id = project AND position > after AND position <= through AND kind <> 'COMMENT'
            ORDER BY position
        )))
    $$;

    -- The actions of a task, up to a position, that are someone's work or that end a lock.
    -- With "+ 0", only an index that starts with the task can serve, whatever the statistics say.
    CREATE FUNCTION task_work(task bigint, through integer) RETURNS TABLE (
        "position" integer, kind action_kind, actor_id integer, stands boolean, mapper_id integer,
        lock task_state, holder_id integer, locked_at timestamptz, unlocked_at timestamptz
    ) LANGUAGE sql STABLE AS $$
        SELECT position, kind, actor_id, stands, mapper_id,
               CASE WHEN deadline IS NOT NULL THEN state_before END, actor_before, locked_at,
               greatest(locked_at, least(at, deadline))
        FROM (
            SELECT position, at, kind, actor_id, stands,
                   (max(ARRAY[position, actor_id]) FILTER (WHERE stands AND {MAPS}) OVER so_far)[2] AS mapper_id,
                   max(at) FILTER (WHERE kind IN ('MAP', 'CHECK')) OVER so_far AS locked_at,
                   lag(expires_at) OVER so_far AS deadline,
                   lag(state) OVER so_far AS state_before,
                   lag(actor_id) OVER so_far AS actor_before
            FROM (
                SELECT position, at, kind, state, actor_id, expires_at, position NOT IN (
                    SELECT undoes FROM actions WHERE task_id = task AND undoes IS NOT NULL AND position + 0 <= through
                ) AS stands
                FROM actions WHERE task_id = task AND position + 0 <= through AND kind <> 'COMMENT'
            ) history
            WINDOW so_far AS (ORDER BY position ROWS UNBOUNDED PRECEDING)
        ) steps
        WHERE {MAPS} OR {CHECKS} OR deadline IS NOT NULL AND kind <> 'EXTEND'
    $$;

    CREATE FUNCTION milliseconds(span interval) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CAST(extract(epoch FROM span) * 1000 AS bigint);

    CREATE FUNCTION task_figures(project integer, wanted bigint[], through integer) RETURNS SETOF task_reports
    LANGUAGE sql STABLE {BY_INDEX} AS $$
        SELECT task, project, figures.* FROM unnest(wanted) task, LATERAL (
            SELECT count(*) FILTER (WHERE stands AND {MAPS}),
                   count(DISTINCT actor_id) FILTER (WHERE stands AND {MAPS}),
                   count(*) FILTER (WHERE stands AND kind = 'BAD'),
                   coalesce(sum(milliseconds(unlocked_at - locked_at)) FILTER (WHERE lock = 'LOCKED_FOR_MAPPING'), 0),
                   coalesce(sum(milliseconds(unlocked_at - locked_at)) FILTER (WHERE lock = 'LOCKED_FOR_CHECKING'), 0)
            FROM task_work(task, through) HAVING count(*) > 0
        ) figures
        WHERE NOT EXISTS (SELECT FROM report_removals WHERE entity = 'project' AND record_id = project)
          AND NOT EXISTS (SELECT FROM report_removals WHERE entity = 'task' AND record_id = task OFFSET 0)
    $$;

    -- What to add to user_reports, which holds the log up to `after`, so that it holds it up to `through`.
    CREATE FUNCTION user_figures(project integer, wanted bigint[], after integer, through integer)
    RETURNS SETOF user_reports LANGUAGE sql STABLE {BY_INDEX} AS $$
        WITH work AS (
            SELECT w.*, CAST(stands AS integer) AS credit FROM unnest(wanted) task, task_work(task, through) w
        ), credits AS (
            SELECT kind, actor_id, mapper_id, credit FROM work
            UNION ALL
            SELECT kind, actor_id, mapper_id, -1 FROM unnest(wanted) task, task_work(task, after)
            WHERE after > 0 AND stands
        ), locks AS (
            -- The locks of a batch overlap, so each counts from where those that ended before it left off.
            SELECT holder_id, lock, unlocked_at, greatest(0, milliseconds(unlocked_at - greatest(
                locked_at,
                max(unlocked_at) OVER (
                    PARTITION BY holder_id ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
                ),
                (SELECT counted_until FROM user_reports
                 WHERE after > 0 AND project_id = project AND user_id = holder_id)
            ))) AS ms
            FROM work WHERE lock IS NOT NULL AND position > after
        ), entries (user_id, figure, amount, until) AS (
            SELECT actor_id, 'mapped', credit, CAST(NULL AS timestamptz) FROM credits WHERE {MAPS}
            UNION ALL SELECT actor_id, 'checked', credit, NULL FROM credits WHERE {CHECKS}
            UNION ALL SELECT mapper_id, 'sent_back', credit, NULL FROM credits WHERE kind = 'BAD'
            UNION ALL SELECT holder_id, CAST(lock AS text), ms, unlocked_at FROM locks
        )
        SELECT * FROM (
            SELECT project, user_id,
                   coalesce(sum(amount) FILTER (WHERE figure = 'mapped'), 0),
                   coalesce(sum(amount) FILTER (WHERE figure = 'checked'), 0),
                   coalesce(sum(amount) FILTER (WHERE figure = 'sent_back'), 0),
                   coalesce(sum(amount) FILTER (WHERE figure = 'LOCKED_FOR_MAPPING'), 0),
                   coalesce(sum(amount) FILTER (WHERE figure = 'LOCKED_FOR_CHECKING'), 0),
                   max(until)
            FROM entries WHERE user_id IS NOT NULL GROUP BY user_id
        ) figures
        WHERE NOT EXISTS (SELECT FROM report_removals WHERE entity = 'project' AND record_id = project)
          AND NOT EXISTS (SELECT FROM report_removals WHERE entity = 'user' AND record_id = user_id OFFSET 0)
    $$;

    -- The days of the actions after `after`. Times never decrease along the log, so they carry on from the last
    -- row of day_reports, which holds the log up to there.
    CREATE FUNCTION day_figures(project integer, wanted bigint[], after integer, through integer)
    RETURNS SETOF day_reports LANGUAGE sql STABLE {BY_INDEX} AS $$
        WITH moves AS (
            SELECT CAST(at AT TIME ZONE 'UTC' AS date) AS day, was, became,
                   CASE WHEN became = 'SPLIT' THEN (SELECT count(*) FROM tasks WHERE parent_id = task) ELSE 0 END
                       AS pieces
            FROM unnest(wanted) task, LATERAL (
                SELECT position, at, state AS became, lag(state, 1, 'TO_MAP') OVER (ORDER BY position) AS was
                FROM actions WHERE task_id = task AND position + 0 <= through
                  AND ({MAPS} OR {CHECKS} OR kind IN ('SET_STATE', 'UNDO', 'SPLIT'))
            ) history
            WHERE position > after
        ), latest AS (
            SELECT * FROM day_reports WHERE after > 0 AND project_id = project ORDER BY day DESC LIMIT 1
        )
        SELECT project, day,
               coalesce((SELECT to_map FROM latest), (
                   SELECT number FROM tasks WHERE id BETWEEN task_id(project, 1) AND task_id(project, 2147483647)
                     AND born = 0 ORDER BY id DESC LIMIT 1
               )) + {net_change("TO_MAP")} + sum(sum(pieces)) OVER by_day,
               coalesce((SELECT to_check FROM latest), 0) + {net_change("TO_CHECK")},
               coalesce((SELECT done FROM latest), 0) + {net_change("DONE")},
               coalesce((SELECT unmappable FROM latest), 0) + {net_change("UNMAPPABLE")}
        FROM moves
        WHERE NOT EXISTS (SELECT FROM report_removals WHERE entity = 'project' AND record_id = project)
        GROUP BY day WINDOW by_day AS (ORDER BY day)
    $$;
    """)
