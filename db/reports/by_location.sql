-- Progress within a location. It is exact at any moment, however old the stored counts are.

-- The present states of a project's tasks in a location, among those numbered above `after`.
CREATE OR REPLACE FUNCTION count_within(project integer, location integer, after integer)
RETURNS TABLE (to_map bigint, to_check bigint, done bigint, unmappable bigint) LANGUAGE sql STABLE AS $$
    SELECT count(*) FILTER (WHERE state = 'TO_MAP'), count(*) FILTER (WHERE state = 'TO_CHECK'),
           count(*) FILTER (WHERE state = 'DONE'), count(*) FILTER (WHERE state = 'UNMAPPABLE')
    FROM (
        -- OFFSET 0 leaves one plan, a look-up per task, however stale the statistics are.
        SELECT (SELECT resting_state FROM task_heads h WHERE h.task_id = i.task_id) AS state FROM task_locations i
        WHERE i.project_id = project AND i.location_id = location AND i.task_id > task_id(project, after) OFFSET 0
    ) states
$$;

-- The stored counts, the moves that their tasks have made since, and the tasks that have been indexed since.
CREATE OR REPLACE FUNCTION progress_within(
    project integer, location integer, OUT to_map integer, OUT to_check integer, OUT done integer, OUT unmappable integer
) LANGUAGE plpgsql STABLE {{BY_INDEX}} AS $$
DECLARE
    stored location_counts;
BEGIN
    SELECT c.* INTO stored FROM location_counts c JOIN location_marks m USING (project_id, location_id, revision)
    WHERE project_id = project AND location_id = location AND c.tasks <= m.tasks;

    SELECT coalesce(stored.to_map + moved.to_map, stored.to_map, 0) + newer.to_map,
           coalesce(stored.to_check + moved.to_check, stored.to_check, 0) + newer.to_check,
           coalesce(stored.done + moved.done, stored.done, 0) + newer.done,
           coalesce(stored.unmappable + moved.unmappable, stored.unmappable, 0) + newer.unmappable
    INTO to_map, to_check, done, unmappable
    FROM count_within(project, location, coalesce(stored.tasks, 0)) newer, (
        SELECT sum(net_change('TO_MAP', was, became)) AS to_map, sum(net_change('TO_CHECK', was, became)) AS to_check,
               sum(net_change('DONE', was, became)) AS done, sum(net_change('UNMAPPABLE', was, became)) AS unmappable
        FROM task_moves move
        WHERE project_id = project AND position > stored.position AND task_number <= stored.tasks
          AND (SELECT true FROM task_locations i WHERE i.task_id = move.task_id AND i.location_id = location)
    ) moved;
END $$;
