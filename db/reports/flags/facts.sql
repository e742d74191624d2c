-- What the automatic checks need to know of new actions.

-- The actions but for remarks, up to `last`, of the tasks that were finished or judged from `first` to `last`.
--
-- `followed` is the position of the last outcome that stood before the action, if it ends a lock.
-- `shared_by` is the size of a CHECK's batch, and for a GOOD the verdicts that its batch has had so far.
-- The actions of one call have one time and commit together, so they count even where they lie past `last`.
CREATE OR REPLACE FUNCTION histories_to_flag(project integer, first integer, last integer, max_batch integer)
RETURNS TABLE (
    task_id bigint, "position" integer, kind text, actor_id integer, at timestamptz, expires_at timestamptz,
    judged boolean, followed integer, mapper_id integer, times_sent_back bigint, shared_by bigint
) LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    SELECT a.task_id, a.position, a.kind::text, a.actor_id, a.at, a.expires_at, judged,
           CASE WHEN ends_lock(a.kind) THEN (SELECT position FROM last_outcome(a.task_id, a.position - 1)) END,
           CASE WHEN judged THEN (SELECT mapper_id FROM task_mapper(a.task_id, a.position)) END,
           CASE WHEN judged THEN (SELECT count(*) FROM standing_outcomes(a.task_id, a.position) WHERE kind = 'BAD') END,
           greatest(1, CASE a.kind
               WHEN 'CHECK' THEN (
                   SELECT count(*) FROM actions b
                   WHERE b.actor_id = a.actor_id AND b.project_id = project AND b.kind = 'CHECK' AND b.at = a.at
                     AND b.position > a.position - max_batch AND b.position < a.position + max_batch
               )
               WHEN 'GOOD' THEN (
                   SELECT count(*) FROM actions b
                   WHERE b.actor_id = a.actor_id AND b.project_id = project AND is_verdict(b.kind)
                     AND b.at <= a.at AND b.position < a.position + max_batch AND b.position > (
                       SELECT max(c.position) FROM actions c
                       WHERE c.task_id = a.task_id AND c.kind = 'CHECK' AND c.position < a.position
                     )
               )
           END)
    FROM actions a, LATERAL (SELECT is_judged_by_flags(a.kind) AND a.position >= first AS judged) new
    WHERE NOT is_remark(a.kind) AND a.position + 0 <= last AND a.task_id = ANY (ARRAY(
        SELECT DISTINCT n.task_id FROM actions n
        WHERE n.project_id = project AND n.position BETWEEN first AND last AND is_judged_by_flags(n.kind)
    ))
$$;
