-- Where `pick_task` would find someone a task. A test holds the two equal.
-- A pick first ends the locks that have run out, so their tasks count as free.
-- Each LIMIT keeps the search to one probe of an index for each project.

CREATE OR REPLACE FUNCTION projects_to_map(viewer integer) RETURNS TABLE (project_id integer) LANGUAGE sql STABLE AS $$
    SELECT a.project_id FROM project_access(viewer) a JOIN project_totals t USING (project_id)
    WHERE may_hold_lock('LOCKED_FOR_MAPPING', a.status, a.may_map, a.may_check) AND t.to_map > 0 AND (
        a.project_id IN (SELECT project_id FROM task_heads WHERE expires_at <= now() AND resting_state = 'TO_MAP')
        OR (SELECT true FROM task_heads h WHERE h.project_id = a.project_id AND state = 'TO_MAP'
            ORDER BY priority, hashint4(number) LIMIT 1)
    )
$$;

CREATE OR REPLACE FUNCTION projects_to_check(viewer integer) RETURNS TABLE (project_id integer)
LANGUAGE sql STABLE AS $$
    SELECT a.project_id
    FROM project_access(viewer) a JOIN project_totals t USING (project_id) JOIN projects p ON p.id = a.project_id
    WHERE may_hold_lock('LOCKED_FOR_CHECKING', a.status, a.may_map, a.may_check) AND (
        a.project_id IN (
            SELECT h.project_id FROM task_heads h JOIN projects its ON its.id = h.project_id
            WHERE expires_at <= now() AND is_checkable(resting_state, outcome_kind)
              AND is_own_work(mapper_id, viewer, its.allow_self_checking) IS NOT TRUE
        )
        OR t.checkable > 0 AND (
            SELECT true FROM tasks_to_check h
            WHERE h.project_id = a.project_id AND is_own_work(mapper_id, viewer, p.allow_self_checking) IS NOT TRUE
            ORDER BY outcome_position LIMIT 1
        )
    )
$$;
