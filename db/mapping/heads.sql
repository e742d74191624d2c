-- A task's head is a copy of its row in the view task_states, kept for speed. The statement that appends to the log
-- also writes the heads of the tasks that it touches, and their project's totals.

CREATE OR REPLACE VIEW tasks_to_check AS
SELECT * FROM task_heads WHERE checkable;

CREATE OR REPLACE VIEW tasks_sent_back AS
SELECT * FROM task_heads WHERE outcome_kind = 'BAD' AND resting_state = 'TO_MAP';

CREATE OR REPLACE FUNCTION derive_from_tasks() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO task_heads (task_id, project_id, number, parent_id, depth, priority)
    SELECT t.id, t.project_id, t.number, t.parent_id, t.depth, shares_ground(p.priority_area, t.geometry)
    FROM added t JOIN projects p ON p.id = t.project_id;

    INSERT INTO project_totals AS totals (project_id, tasks, to_map)
    SELECT project_id, count(*), count(*) FROM added GROUP BY project_id
    ON CONFLICT (project_id) DO UPDATE
    SET tasks = totals.tasks + excluded.tasks, to_map = totals.to_map + excluded.to_map;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER derive AFTER INSERT ON tasks REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION derive_from_tasks();

CREATE OR REPLACE FUNCTION derive_from_priority_area() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE task_heads h SET priority = NOT h.priority FROM tasks t
    WHERE t.id = h.task_id AND t.id BETWEEN task_id(NEW.id, 1) AND task_id(NEW.id + 1, 0)
      AND h.priority <> shares_ground(NEW.priority_area, t.geometry);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER derive AFTER UPDATE OF priority_area ON projects
    FOR EACH ROW EXECUTE FUNCTION derive_from_priority_area();

CREATE OR REPLACE FUNCTION derive_from_actions() RETURNS trigger LANGUAGE plpgsql {{BY_INDEX}} AS $$
DECLARE
    tail record;
BEGIN
    FOR tail IN
        SELECT project_id, max(position) AS position, max(at) AS at FROM added GROUP BY project_id
    LOOP
        WITH moved AS (
            UPDATE task_heads h
            SET (position, state, resting_state, holder_id, locked_at, expires_at, mapper_id,
                 outcome_position, outcome_kind, outcome_by, state_before_outcome, checkable, lock_position) = (
                SELECT position, state, resting_state, holder_id, locked_at, expires_at, mapper_id,
                       outcome_position, outcome_kind, outcome_by, state_before_outcome, checkable, lock_position
                FROM task_states s WHERE s.task_id = h.task_id
            )
            FROM (
                SELECT task_id, (SELECT head FROM task_heads head WHERE task_id = added.task_id) AS was
                FROM added WHERE project_id = tail.project_id AND NOT is_remark(kind) GROUP BY task_id
            ) touched
            WHERE h.task_id = touched.task_id
            RETURNING (touched.was).resting_state AS was, h.resting_state AS became,
                      h.checkable::integer - (touched.was).checkable::integer AS opened
        )
        UPDATE project_totals totals
        SET position = tail.position, last_at = tail.at, (to_map, to_check, done, unmappable, checkable) = (
            SELECT totals.to_map + coalesce(sum(net_change('TO_MAP', was, became)), 0),
                   totals.to_check + coalesce(sum(net_change('TO_CHECK', was, became)), 0),
                   totals.done + coalesce(sum(net_change('DONE', was, became)), 0),
                   totals.unmappable + coalesce(sum(net_change('UNMAPPABLE', was, became)), 0),
                   totals.checkable + coalesce(sum(opened), 0)
            FROM moved
        )
        WHERE totals.project_id = tail.project_id;
    END LOOP;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER derive AFTER INSERT ON actions REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION derive_from_actions();
