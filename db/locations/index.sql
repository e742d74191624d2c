-- Which tasks lie in which locations, and the triggers that queue work on that index.

-- A box round all of a project's tasks. An unclipped square overhangs the area by less than its width.
CREATE OR REPLACE FUNCTION project_reach(bbox double precision[], zoom integer) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Expand(
    CASE WHEN bbox[1] <= bbox[3] THEN ST_MakeEnvelope(bbox[1], bbox[2], bbox[3], bbox[4], 4326)
         ELSE ST_MakeEnvelope(-180, bbox[2], 180, bbox[4], 4326) END,
    coalesce(360 / 2 ^ zoom, 0)
);

-- Each project with the locations that it may meet or once did. A pair is behind while `indexed < tasks`.
-- The revision is null if the location is gone.
CREATE OR REPLACE VIEW location_pairs AS
SELECT pair.project_id, pair.location_id, l.revision, totals.tasks,
       CASE WHEN m.revision = l.revision AND m.tasks <= totals.tasks THEN m.tasks ELSE 0 END AS indexed
FROM (
    SELECT p.id, l.id FROM projects p JOIN locations l ON l.boundary && project_reach(p.bbox, p.zoom)
    UNION
    SELECT project_id, location_id FROM location_marks
) pair (project_id, location_id)
JOIN project_totals totals USING (project_id)
LEFT JOIN location_marks m USING (project_id, location_id)
LEFT JOIN locations l ON l.id = pair.location_id;

-- The tasks numbered `first` to `last` for which shares_ground holds with each of the wanted locations.
--
-- That function overlays a whole boundary for every task on its edge. Here the boundary is cut into small
-- parts, and the sum of a task's overlaps with them settles all cases that are far from its threshold.
CREATE OR REPLACE FUNCTION locate_tasks(project integer, first integer, last integer, wanted integer[])
RETURNS TABLE (project_id integer, location_id integer, task_id bigint)
LANGUAGE sql STABLE SET enable_seqscan = off SET jit = off AS $$
    WITH extent AS MATERIALIZED (
        SELECT ST_Expand(ST_SetSRID(ST_Extent(geometry), 4326), 1e-6) AS box FROM tasks
        WHERE id BETWEEN task_id(project, first) AND task_id(project, last)
    ), near AS MATERIALIZED (
        SELECT id, ST_Area(boundary) AS size, ST_CollectionExtract(ST_Intersection(boundary, box), 3) AS ground
        FROM locations, extent WHERE id = ANY (wanted) AND boundary && box
    ), parts AS MATERIALIZED (
        SELECT id, size, ST_Subdivide(ground, 128) AS part FROM near
    ), sums AS (
        SELECT parts.id AS location, met.id AS task, every(overlap IS NOT NULL) AS measured,
               sum(overlap) / min(least(parts.size, met.size)) AS share
        FROM parts, LATERAL (
            SELECT id, CASE WHEN simple THEN ST_Area(geometry) END AS size,
                   CASE WHEN NOT simple THEN NULL
                        WHEN NOT ST_Intersects(part, geometry) THEN 0
                        WHEN ST_Covers(part, geometry) THEN ST_Area(geometry)
                        ELSE ST_Area(ST_Intersection(part, geometry)) END AS overlap
            -- A detailed task is cheaper to overlay once than with every part.
            FROM tasks t, LATERAL (SELECT pg_column_size(geometry) < 4096 AS simple) shape
            WHERE geometry && part AND t.project_id = project AND number BETWEEN first AND last
            OFFSET 0
        ) met
        GROUP BY parts.id, met.id
    )
    SELECT project, location, task FROM sums
    WHERE CASE WHEN measured AND share NOT BETWEEN 1e-7 AND 1e-5 THEN share > 1e-5
               ELSE shares_ground((SELECT boundary FROM locations WHERE id = location),
                                  (SELECT geometry FROM tasks WHERE id = task)) END
$$;

CREATE OR REPLACE FUNCTION queue_location() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO work_queue (task, entity, record_id, cost_estimate)
    VALUES (TG_ARGV[0], 'location', coalesce(NEW.id, OLD.id), 10);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER queue_index AFTER INSERT OR UPDATE OF boundary ON locations
    FOR EACH ROW EXECUTE FUNCTION queue_location('task_spatial_index_builder_location');

CREATE OR REPLACE TRIGGER queue_removal AFTER DELETE ON locations
    FOR EACH ROW EXECUTE FUNCTION queue_location('task_spatial_index_builder_location_delete');

CREATE OR REPLACE FUNCTION queue_tasks_to_locate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Loading locations takes this lock alone. So a first load commits after these tasks, and its work finds
    -- them, or else they are queued here. Nobody who adds tasks waits.
    IF pg_try_advisory_xact_lock_shared({{Lock.LOCATION_LOADING}}, 0) THEN
        IF NOT EXISTS (SELECT FROM locations) THEN
            RETURN NULL;
        END IF;
    END IF;
    INSERT INTO work_queue (task, entity, record_id, cost_estimate)
    SELECT DISTINCT 'task_spatial_index_builder_project', 'project', project_id, 100
    FROM added WHERE parent_id IS NULL
    UNION ALL
    SELECT 'task_spatial_index_builder_task', 'task', id, 5 FROM added WHERE parent_id IS NOT NULL;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER queue_index AFTER INSERT ON tasks REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION queue_tasks_to_locate();
