-- Where `pick_task` would find a task, for someone who has the right to it. A test holds the two equal.
-- A pick first ends the locks that have run out, so their tasks count as free.
-- Looking for a task in each project would be slow. So these start from the totals, and take away the few that are
-- locked or the checker's own.

CREATE OR REPLACE FUNCTION projects_to_map() RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT project_id FROM (
            SELECT project_id, to_map AS tasks FROM project_totals WHERE to_map > 0
            UNION ALL
            SELECT project_id, -1 FROM task_heads WHERE expires_at > now() AND resting_state = 'TO_MAP'
        ) counted GROUP BY project_id HAVING sum(tasks) > 0
    );
END $$;

CREATE OR REPLACE FUNCTION projects_to_check(checker integer) RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT project_id FROM (
            SELECT project_id, checkable AS tasks FROM project_totals WHERE checkable > 0
            UNION ALL
            SELECT project_id, -1 FROM tasks_to_check h JOIN projects p ON p.id = h.project_id
            WHERE is_own_work(mapper_id, checker, p.allow_self_checking)
            UNION ALL
            SELECT project_id, 1 FROM task_heads h JOIN projects p ON p.id = h.project_id
            WHERE expires_at <= now() AND is_checkable(resting_state, outcome_kind)
              AND is_own_work(mapper_id, checker, p.allow_self_checking) IS NOT TRUE
        ) counted GROUP BY project_id HAVING sum(tasks) > 0
    );
END $$;
