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
    SELECT project_id, max(number), count(*) FROM added GROUP BY project_id
    ON CONFLICT (project_id) DO UPDATE
    SET tasks = greatest(totals.tasks, excluded.tasks), to_map = totals.to_map + excluded.to_map;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER derive AFTER INSERT ON tasks REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION derive_from_tasks();

CREATE OR REPLACE FUNCTION derive_from_priority_area() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE task_heads h SET priority = NOT h.priority FROM tasks t
    WHERE t.id = h.task_id AND is_task_of(t.id, NEW.id)
      AND h.priority <> shares_ground(NEW.priority_area, t.geometry);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER derive AFTER UPDATE OF priority_area ON projects
    FOR EACH ROW EXECUTE FUNCTION derive_from_priority_area();

-- What became of one task's head. `opened` is 1 if it can now be checked, and -1 if it no longer can.
CREATE TYPE head_move AS (was task_state, became task_state, opened integer);

-- Most actions only add to a task's history, so the new head follows from the old one. That takes a third of the time
-- of reading the history again. `mapledger verify` and the tests hold the two ways equal.
CREATE OR REPLACE FUNCTION derive_from_actions() RETURNS trigger LANGUAGE plpgsql {{BY_INDEX}} AS $$
DECLARE
    tail record;
    moves head_move[];
BEGIN
    FOR tail IN
        SELECT project_id, max(position) AS position, max(at) AS at,
               -- A task loses an outcome, or moves twice.
               bool_or(undoes IS NOT NULL OR bulk = 'REVERT') OR max(previous) >= min(position) AS needs_history
        FROM added GROUP BY project_id
    LOOP
        IF tail.needs_history THEN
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
                RETURNING ROW((touched.was).resting_state, h.resting_state,
                              h.checkable::integer - (touched.was).checkable::integer)::head_move AS move
            )
            SELECT array_agg(move) INTO moves FROM moved;
        ELSE
            WITH moved AS (
                UPDATE task_heads h SET
                    position = a.position,
                    state = a.state,
                    resting_state = CASE WHEN moves_task(a.kind) THEN a.state ELSE h.resting_state END,
                    holder_id = CASE WHEN a.expires_at IS NOT NULL THEN a.actor_id END,
                    expires_at = a.expires_at,
                    locked_at = CASE WHEN locks THEN a.at WHEN a.expires_at IS NOT NULL THEN h.locked_at END,
                    lock_position = CASE WHEN locks THEN a.position
                                         WHEN a.expires_at IS NOT NULL THEN h.lock_position END,
                    mapper_id = CASE WHEN is_mapping(a.kind) THEN a.actor_id
                                     WHEN NOT is_reset(a.kind, a.state, a.bulk) THEN h.mapper_id END,
                    outcome_position = CASE WHEN stands THEN a.position ELSE h.outcome_position END,
                    outcome_kind = CASE WHEN stands THEN a.kind ELSE h.outcome_kind END,
                    outcome_by = CASE WHEN stands THEN a.actor_id ELSE h.outcome_by END,
                    state_before_outcome = CASE WHEN stands THEN h.resting_state ELSE h.state_before_outcome END,
                    checkable = is_checkable(a.state, CASE WHEN stands THEN a.kind ELSE h.outcome_kind END) IS TRUE
                FROM (
                    SELECT added.*, can_stand(kind, bulk) AS stands, takes_lock(kind) AS locks,
                           was.resting_state AS was, was.checkable AS was_checkable
                    FROM added, LATERAL (SELECT * FROM task_heads WHERE task_id = added.task_id OFFSET 0) was
                    WHERE added.project_id = tail.project_id AND NOT is_remark(kind) OFFSET 0
                ) a
                WHERE h.task_id = a.task_id
                RETURNING ROW(a.was, h.resting_state, h.checkable::integer - was_checkable::integer)::head_move AS move
            )
            SELECT array_agg(move) INTO moves FROM moved;
        END IF;
        UPDATE project_totals totals
        SET position = tail.position, last_at = tail.at, (to_map, to_check, done, unmappable, checkable) = (
            SELECT totals.to_map + coalesce(sum(net_change('TO_MAP', was, became)), 0),
                   totals.to_check + coalesce(sum(net_change('TO_CHECK', was, became)), 0),
                   totals.done + coalesce(sum(net_change('DONE', was, became)), 0),
                   totals.unmappable + coalesce(sum(net_change('UNMAPPABLE', was, became)), 0),
                   totals.checkable + coalesce(sum(opened), 0)
            FROM unnest(moves)
        )
        WHERE totals.project_id = tail.project_id;
    END LOOP;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER derive AFTER INSERT ON actions REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION derive_from_actions();
