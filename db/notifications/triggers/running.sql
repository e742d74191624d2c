-- What users' triggers read of the log. A batch is the actions of one call: one actor and one time.

-- The actions of the wanted kinds, grouped by all that a trigger can ask about: the batch, the kind, and which
-- of the wanted locations hold the task. Where the index is behind, the geometry decides.
CREATE OR REPLACE FUNCTION action_groups(
    project integer, first integer, last integer, wanted_kinds text[], wanted_locations integer[], named integer
) RETURNS TABLE (
    at timestamptz, actor_id integer, kind text, locations integer[], "position" integer, size bigint,
    task_numbers integer[]
) LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    WITH new AS MATERIALIZED (
        SELECT position, at, actor_id, kind::text, task_id, task_number FROM actions
        WHERE project_id = project AND position BETWEEN first AND last AND kind::text = ANY (wanted_kinds)
    ), placed AS (
        SELECT position, at, actor_id, kind, task_number, array_remove(array_agg(place ORDER BY place), NULL) places
        FROM (
            SELECT *, NULL::integer AS place FROM new
            UNION ALL
            SELECT inside.*, l.id
            FROM locations l LEFT JOIN location_marks m ON m.project_id = project AND m.location_id = l.id,
            LATERAL (
                SELECT * FROM new WHERE CASE WHEN m.revision = l.revision AND task_number <= m.tasks
                    THEN (SELECT true FROM task_locations WHERE task_id = new.task_id AND location_id = l.id)
                    ELSE shares_ground(l.boundary, (SELECT geometry FROM tasks WHERE id = new.task_id)) END
                OFFSET 0
            ) inside
            WHERE l.id = ANY (wanted_locations)
        ) found
        GROUP BY position, at, actor_id, kind, task_number
    )
    SELECT at, actor_id, kind, places, min(position), count(*), (array_agg(task_number ORDER BY position))[1:named]
    FROM placed GROUP BY at, actor_id, kind, places
$$;

-- By how many tasks each batch changed the count in each resting state.
CREATE OR REPLACE FUNCTION progress_steps(project integer, first integer, last integer)
RETURNS TABLE (
    at timestamptz, actor_id integer, "position" integer, task_number integer,
    to_map bigint, to_check bigint, done bigint, unmappable bigint
) LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    SELECT at, actor_id, min(position), (array_agg(task_number ORDER BY position))[1],
           sum(net_change('TO_MAP', was, became) + pieces), sum(net_change('TO_CHECK', was, became)),
           sum(net_change('DONE', was, became)), sum(net_change('UNMAPPABLE', was, became))
    FROM task_moves WHERE project_id = project AND position BETWEEN first AND last GROUP BY at, actor_id
$$;

-- The triggers on progress that have yet to fire. Those that agree in all but `id` fare alike.
CREATE OR REPLACE FUNCTION waiting_thresholds(project integer, after integer, through integer)
RETURNS TABLE (id integer, measure text, percent integer, counted integer, mappable integer, start integer)
LANGUAGE sql STABLE AS $$
    SELECT id, measure, percent, counted, mappable, greatest(after_position, after) FROM triggers
    WHERE project_id = project AND after_position < through AND NOT fired AND measure IS NOT NULL
$$;

-- Who is told what of each batch: which of `action_groups`, by their positions, and which thresholds were crossed at
-- which step. Users with the same news share a row, a few hundred at most.
--
-- A group is listed under every condition that it meets, with '' or 0 for a filter that is not set. So matching is one
-- hash join, however many triggers and groups there are.
CREATE OR REPLACE FUNCTION trigger_news(project integer, after integer, through integer, groups json, crossings json)
RETURNS TABLE (users integer[], positions integer[], step integer, measures text[], percents integer[])
LANGUAGE sql STABLE SET enable_nestloop = off SET jit = off AS $$
    WITH offered AS MATERIALIZED (
        SELECT batch, position, kind, actor, unnest(locations || 0) AS location FROM (
            SELECT batch, position, kind, unnest(array_remove(ARRAY[actor_id, 0], NULL)) AS actor, locations FROM (
                SELECT batch, position, unnest(ARRAY[kind, '']) AS kind, actor_id, locations
                FROM json_to_recordset(groups)
                    g (batch integer, position integer, kind text, actor_id integer, locations integer[])
            ) by_kind
        ) by_actor
    ), wanted AS MATERIALIZED (
        SELECT id, unnest(coalesce(kinds, ARRAY[''])) AS kind, coalesce(by_id, 0) AS actor,
               coalesce(location_id, 0) AS location
        FROM triggers WHERE project_id = project AND after_position < through AND measure IS NULL
    ), met AS (
        SELECT id, batch, position, NULL AS measure, NULL::integer AS percent
        FROM wanted JOIN offered USING (kind, actor, location)
        UNION ALL
        SELECT id, batch, position, measure, percent FROM waiting_thresholds(project, after, through)
        JOIN json_to_recordset(crossings) c (
            batch integer, position integer, measure text, percent integer, counted integer, mappable integer,
            start integer
        ) USING (measure, percent, counted, mappable, start)
    ), heard AS (
        SELECT user_id, batch, position, measure, max(percent) AS percent FROM met, LATERAL (
            SELECT user_id FROM trigger_subscriptions WHERE trigger_id = met.id AND after_position < position OFFSET 0
        ) subscribed
        GROUP BY user_id, batch, position, measure
    ), news AS (
        SELECT user_id, min(position) AS first,
               array_agg(position ORDER BY position) FILTER (WHERE measure IS NULL) AS positions,
               min(position) FILTER (WHERE measure IS NOT NULL) AS step,
               array_agg(measure ORDER BY measure) FILTER (WHERE measure IS NOT NULL) AS measures,
               array_agg(percent ORDER BY measure) FILTER (WHERE measure IS NOT NULL) AS percents
        FROM heard GROUP BY user_id, batch
    )
    SELECT array_agg(user_id), positions, step, measures, percents FROM news
    GROUP BY first, positions, step, measures, percents, user_id / 500 ORDER BY first
$$;
