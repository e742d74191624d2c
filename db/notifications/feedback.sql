-- What mappers, and those who are named, are told of the log.

-- The actions that are told to a task's mapper, each with the mapper as of then, and others that may name someone.
-- The text of a SET_STATE is the server's own.
CREATE OR REPLACE FUNCTION actions_to_tell(project integer, first integer, last integer)
RETURNS TABLE (
    "position" integer, at timestamptz, actor_id integer, kind text, task_number integer, mapper_id integer, text text
) LANGUAGE sql STABLE {{BY_INDEX}} AS $$
    SELECT a.position, a.at, a.actor_id, a.kind::text, a.task_number,
           CASE WHEN is_told(a.kind) THEN (SELECT mapper_id FROM task_mapper(a.task_id, a.position)) END, t.text
    FROM actions a LEFT JOIN LATERAL (
        SELECT text FROM action_texts
        WHERE project_id = project AND position = a.position AND strpos(text, '@') > 0 LIMIT 1
    ) t ON true
    WHERE a.project_id = project AND a.position BETWEEN first AND last AND a.kind <> 'SET_STATE'
      AND (is_told(a.kind) OR t.text IS NOT NULL)
$$;
