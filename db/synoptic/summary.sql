-- What is new for each member of a project.

CREATE OR REPLACE FUNCTION recounted(project integer, viewer integer, as_audience text) RETURNS SETOF synoptic
LANGUAGE sql STABLE AS $$
    SELECT project, viewer, as_audience,
        (SELECT count(*)::integer FROM message_copies WHERE user_id = viewer AND project_id = project AND NOT read),
        (SELECT count(*)::integer FROM member_posts
         WHERE user_id = viewer AND project_id = project AND audience = as_audience AND NOT is_new),
        (SELECT count(*)::integer FROM notifications
         WHERE user_id = viewer AND project_id = project AND NOT read AND NOT withdrawn)
$$;

-- One look-up by key per table and project, so its cost does not follow the number of messages or posts.
CREATE OR REPLACE FUNCTION summary_rows(viewers integer[]) RETURNS TABLE (
    user_id integer, filled boolean, project_id integer, name text, status text, due_at timestamptz,
    new_messages integer, new_posts integer, new_notifications integer, tasks_sent_back bigint,
    tasks_to_check bigint, place integer, hidden_in_summary boolean, hidden_altogether boolean
) LANGUAGE plpgsql STABLE {{BY_INDEX}} AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT m.user_id, s.audience IS NOT DISTINCT FROM v.audience, p.id, p.name, p.status, p.due_at,
           CASE WHEN v.messages THEN s.new_messages END,
           CASE WHEN v.forums THEN coalesce(t.posts, 0) - s.seen_posts END,
           s.new_notifications,
           (SELECT count(*) FROM tasks_sent_back WHERE mapper_id = m.user_id AND is_task_of(task_id, p.id)),
           CASE WHEN may_hold_lock('LOCKED_FOR_CHECKING', v.status, v.may_map, v.may_check) THEN
               (SELECT checkable FROM project_totals WHERE project_id = p.id)
               - (SELECT count(*) FROM tasks_to_check
                  WHERE is_own_work(mapper_id, m.user_id, p.allow_self_checking) AND project_id + 0 = p.id)
           ELSE 0 END,
           f.place, f.hidden_in_summary IS TRUE, f.hidden_altogether IS TRUE
    FROM (SELECT * FROM members WHERE user_id = ANY (viewers) OFFSET 0) m
    JOIN LATERAL (SELECT * FROM projects WHERE id = m.project_id LIMIT 1) p ON p.status <> 'DRAFT'
    JOIN LATERAL (SELECT * FROM talk_access(m.user_id) WHERE project_id = p.id LIMIT 1) v ON v.is_member
    LEFT JOIN synoptic s ON s.project_id = m.project_id AND s.user_id = m.user_id
    LEFT JOIN post_totals t ON t.project_id = m.project_id AND t.audience = v.audience
    LEFT JOIN project_preferences f ON f.project_id = m.project_id AND f.user_id = m.user_id;
END $$;
