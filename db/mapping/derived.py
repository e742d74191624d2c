"""What the log's triggers should have written."""

from db.core.derived import Derived
from db.mapping.tables import project_totals, task_heads

_IN_PROJECT = "is_task_of(task_id, :project)"

HEADS = Derived(
    task_heads,
    f"""
    SELECT s.*, shares_ground((SELECT priority_area FROM projects WHERE id = :project), t.geometry)
    FROM task_states s JOIN tasks t ON t.id = s.task_id WHERE {_IN_PROJECT}
    """,
    _IN_PROJECT,
)

TOTALS = Derived(
    project_totals,
    f"""
    SELECT project_id,
           (SELECT coalesce(max(position), 0) FROM actions WHERE project_id = :project),
           (SELECT max(at) FROM actions WHERE project_id = :project),
           max(number),
           count(*) FILTER (WHERE resting_state = 'TO_MAP'),
           count(*) FILTER (WHERE resting_state = 'TO_CHECK'),
           count(*) FILTER (WHERE resting_state = 'DONE'),
           count(*) FILTER (WHERE resting_state = 'UNMAPPABLE'),
           count(*) FILTER (WHERE checkable)
    FROM task_states WHERE {_IN_PROJECT} GROUP BY project_id
    """,
)
