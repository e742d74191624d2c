-- A project's tasks are one range of ids, in the order of their numbers. A look-up by id leaves the
-- planner one index to choose, however stale its statistics are.

-- Stored ids are computed with this function, so it can never change.
CREATE OR REPLACE FUNCTION task_id(project integer, number integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN project * 4294967296 + number;

CREATE OR REPLACE FUNCTION is_task_of(task bigint, project integer) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN task BETWEEN task_id(project, 1) AND task_id(project, 2147483647);
