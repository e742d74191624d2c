-- When a task counts as lying in a priority area or a location.

-- Sharing an edge is not enough.
CREATE OR REPLACE FUNCTION shares_ground(area geometry, task geometry) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN area IS NULL OR NOT ST_Intersects(area, task) THEN false
            WHEN ST_Covers(area, task) THEN true
            ELSE ST_Area(ST_Intersection(area, task)) > 1e-6 * least(ST_Area(area), ST_Area(task)) END;
