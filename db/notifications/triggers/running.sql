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
