-- How the rows of the reporting tables follow from the log.
--
-- Each function takes some tasks of one project and reads only their histories. The sweep passes the tasks that a
-- stretch of the log touched, and a rebuild passes all.

-- The order leaves the planner only the primary key.
CREATE OR REPLACE FUNCTION tasks_acted_on(project integer, after integer, through integer) RETURNS bigint[]
LANGUAGE sql STABLE {{BY_INDEX}} SET enable_sort = off AS $$
    SELECT ARRAY(SELECT DISTINCT unnest(ARRAY(
        SELECT task_id FROM actions
        WHERE project_id = project AND position > after AND position <= through AND NOT is_remark(kind)
        ORDER BY position
    )))
$$;

-- The actions of a task, up to a position, that are someone's work or that end a lock.
-- With "+ 0", only an index that starts with the task can serve, whatever the statistics say.
CREATE OR REPLACE FUNCTION task_work(task bigint, through integer) RETURNS TABLE (
    "position" integer, kind action_kind, actor_id integer, stands boolean,
    lock task_state, holder_id integer, locked_at timestamptz, unlocked_at timestamptz
) LANGUAGE sql STABLE AS $$
    SELECT position, kind, actor_id, position IN (SELECT position FROM standing_outcomes(task, through)),
           CASE WHEN deadline IS NOT NULL THEN state_before END, actor_before, locked_at,
           greatest(locked_at, least(at, deadline))
    FROM (
        SELECT position, at, kind, actor_id,
               max(at) FILTER (WHERE takes_lock(kind)) OVER so_far AS locked_at,
               lag(expires_at) OVER so_far AS deadline,
               lag(state) OVER so_far AS state_before,
               lag(actor_id) OVER so_far AS actor_before
        FROM actions WHERE task_id = task AND position + 0 <= through AND NOT is_remark(kind)
        WINDOW so_far AS (ORDER BY position ROWS UNBOUNDED PRECEDING)
    ) steps
    WHERE is_mapping(kind) OR is_verdict(kind) OR deadline IS NOT NULL AND ends_lock(kind)
$$;

CREATE OR REPLACE FUNCTION milliseconds(span interval) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CAST(extract(epoch FROM span) * 1000 AS bigint);

CREATE OR REPLACE FUNCTION task_figures(project integer, wanted bigint[], through integer) RETURNS SETOF task_reports
LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    SELECT task, project, figures.* FROM unnest(wanted) task, LATERAL (
        SELECT count(*) FILTER (WHERE stands AND is_mapping(kind)),
               count(DISTINCT actor_id) FILTER (WHERE stands AND is_mapping(kind)),
               count(*) FILTER (WHERE stands AND kind = 'BAD'),
               coalesce(sum(milliseconds(unlocked_at - locked_at)) FILTER (WHERE lock = 'LOCKED_FOR_MAPPING'), 0),
               coalesce(sum(milliseconds(unlocked_at - locked_at)) FILTER (WHERE lock = 'LOCKED_FOR_CHECKING'), 0)
        FROM task_work(task, through) HAVING count(*) > 0
    ) figures
    WHERE NOT EXISTS (SELECT FROM report_removals WHERE entity = 'project' AND record_id = project)
      AND NOT EXISTS (SELECT FROM report_removals WHERE entity = 'task' AND record_id = task OFFSET 0)
$$;

-- Each user's credit for the outcomes of these tasks that stand. Approving the same work again earns nothing.
CREATE OR REPLACE FUNCTION user_credits(wanted bigint[], through integer)
RETURNS TABLE (user_id integer, mapped bigint, checked bigint, sent_back bigint)
LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    SELECT user_id, count(*) FILTER (WHERE own AND is_mapping(kind)), count(*) FILTER (WHERE own AND is_verdict(kind)),
           count(*) FILTER (WHERE NOT own)
    FROM unnest(wanted) task, standing_outcomes(task, through) o, LATERAL (
        SELECT o.actor_id, true WHERE CASE o.kind
            WHEN 'GOOD' THEN NOT EXISTS (
                SELECT FROM approvals_before(task, o.position, through) earlier WHERE earlier.actor_id = o.actor_id
            )
            ELSE is_mapping(o.kind) OR is_verdict(o.kind) END
        UNION ALL
        SELECT mapper_id, false FROM task_mapper(task, o.position) WHERE o.kind = 'BAD'
    ) credited (user_id, own)
    WHERE user_id IS NOT NULL GROUP BY user_id
$$;

-- What to add to user_reports, which holds the log up to `after`, so that it holds it up to `through`.
CREATE OR REPLACE FUNCTION user_figures(project integer, wanted bigint[], after integer, through integer)
RETURNS SETOF user_reports LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    WITH work AS (
        SELECT w.* FROM unnest(wanted) task, task_work(task, through) w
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
    ), entries (user_id, mapped, checked, sent_back, lock, ms, until) AS (
        SELECT holder_id, 0, 0, 0, lock, ms, unlocked_at FROM locks
        -- Whoever did any work has a row, also if none of it stands.
        UNION ALL SELECT actor_id, 0, 0, 0, NULL, 0, NULL FROM work WHERE is_mapping(kind) OR is_verdict(kind)
        UNION ALL SELECT *, NULL, 0, NULL FROM user_credits(wanted, through)
        UNION ALL SELECT user_id, -mapped, -checked, -sent_back, NULL, 0, NULL FROM user_credits(wanted, after)
        WHERE after > 0
    )
    SELECT * FROM (
        SELECT project, user_id, sum(mapped), sum(checked), sum(sent_back),
               coalesce(sum(ms) FILTER (WHERE lock = 'LOCKED_FOR_MAPPING'), 0),
               coalesce(sum(ms) FILTER (WHERE lock = 'LOCKED_FOR_CHECKING'), 0),
               max(until)
        FROM entries WHERE user_id IS NOT NULL GROUP BY user_id
    ) figures
    WHERE NOT EXISTS (SELECT FROM report_removals WHERE entity = 'project' AND record_id = project)
      AND NOT EXISTS (SELECT FROM report_removals WHERE entity = 'user' AND record_id = user_id OFFSET 0)
$$;

-- The days of the actions after `after`. Times never decrease along the log, so they carry on from the last
-- row of day_reports, which holds the log up to there.
CREATE OR REPLACE FUNCTION day_figures(project integer, wanted bigint[], after integer, through integer)
RETURNS SETOF day_reports LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    WITH moves AS (
        SELECT CAST(at AT TIME ZONE 'UTC' AS date) AS day, was, became, pieces
        FROM unnest(wanted) task, LATERAL (
            SELECT * FROM task_moves WHERE task_id = task AND position + 0 > after AND position + 0 <= through OFFSET 0
        ) history
    ), latest AS (
        SELECT * FROM day_reports WHERE after > 0 AND project_id = project ORDER BY day DESC LIMIT 1
    )
    SELECT project, day,
           coalesce((SELECT to_map FROM latest), (
               SELECT count(*) FROM tasks WHERE is_task_of(id, project) AND born = 0
           )) + sum(sum(net_change('TO_MAP', was, became))) OVER by_day + sum(sum(pieces)) OVER by_day,
           coalesce((SELECT to_check FROM latest), 0) + sum(sum(net_change('TO_CHECK', was, became))) OVER by_day,
           coalesce((SELECT done FROM latest), 0) + sum(sum(net_change('DONE', was, became))) OVER by_day,
           coalesce((SELECT unmappable FROM latest), 0) + sum(sum(net_change('UNMAPPABLE', was, became))) OVER by_day
    FROM moves
    WHERE NOT EXISTS (SELECT FROM report_removals WHERE entity = 'project' AND record_id = project)
    GROUP BY day WINDOW by_day AS (ORDER BY day)
$$;
