"""What the reports should hold: the log up to the sweep's committed position, however far that lags."""

from db.core.derived import Derived
from db.reports.tables import day_reports, task_reports, user_reports

SWEEP = "cache_builder"
SWEPT = f"coalesce((SELECT position FROM sweep_positions WHERE project_id = :project AND sweep = '{SWEEP}'), 0)"

_TASKS = f"tasks_acted_on(:project, 0, {SWEPT})"

DERIVED = [
    Derived(task_reports, f"SELECT * FROM task_figures(:project, {_TASKS}, {SWEPT})"),
    Derived(user_reports, f"SELECT * FROM user_figures(:project, {_TASKS}, 0, {SWEPT})"),
    Derived(day_reports, f"SELECT * FROM day_figures(:project, {_TASKS}, 0, {SWEPT})"),
]
