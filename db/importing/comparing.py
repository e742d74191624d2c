"""Reading an imported project's tasks by their numbers at the source."""

from typing import Any

from sqlalchemy import text

from db.core.engine import Runner
from db.mapping.states import TaskState

ORIGINAL_ID = "tm_task_id"

# A piece that was split off here inherits its parent's properties, and is no task of the source.
_IMPORTED = f"""
    SELECT CAST(properties ->> '{ORIGINAL_ID}' AS integer), {{}} FROM tasks t
    WHERE is_task_of(id, :project) AND parent_id IS NULL AND properties ? '{ORIGINAL_ID}'
"""
_STATES = text(_IMPORTED.format("(SELECT resting_state FROM task_heads WHERE task_id = t.id)"))
_PROPERTIES = text(_IMPORTED.format("properties"))


async def imported_states(db: Runner, project: int) -> dict[int, TaskState]:
    return {number: TaskState(state) for number, state in await db.rows(_STATES, project=project)}


async def imported_properties(db: Runner, project: int) -> dict[int, dict[str, Any]]:
    return {number: properties for number, properties in await db.rows(_PROPERTIES, project=project)}
