"""A whole project at a glance: every task's state, and progress."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select, text

from db.accounts.users import User
from db.engine import Runner, among
from db.mapping.model import TaskState
from db.mapping.tables import project_totals
from db.projects.access import no_such_project

_STATES = list(TaskState)
_DIGIT = "CASE state " + " ".join(f"WHEN '{state}' THEN '{i}'" for i, state in enumerate(_STATES)) + " END"

# As in `among`, the subquery lets PostgreSQL keep one plan.
_ASKED = "project_id = ANY (CAST((SELECT CAST(:projects AS integer[])) AS integer[]))"
_TASKS = "BETWEEN task_id(project, 1) AND task_id(project, 2147483647)"

_NOW = text(f"""
    SELECT project, position, (
        SELECT string_agg({_DIGIT}, '')
        FROM (SELECT state FROM task_heads WHERE task_id {_TASKS} ORDER BY task_id) in_order
    )
    FROM (SELECT project_id AS project, position FROM project_totals WHERE {_ASKED}) ends
""")

# Times never decrease along the log, so the last position by a given time is found by halving.
_AS_OF = text(f"""
    WITH RECURSIVE search (project, low, high) AS (
        SELECT project_id, 0, position FROM project_totals WHERE {_ASKED}
        UNION ALL
        SELECT project, CASE WHEN at <= :moment THEN position ELSE low END,
               CASE WHEN at <= :moment THEN high ELSE position - 1 END
        FROM search, LATERAL (
            SELECT at, position FROM actions
            WHERE project_id = project AND position = high - (high - low) / 2 LIMIT 1
        ) middle
        WHERE low < high
    )
    SELECT project, low, array_to_string(ARRAY(
        SELECT coalesce((
            SELECT {_DIGIT} FROM actions WHERE task_id = t.id AND position <= low ORDER BY position DESC LIMIT 1
        ), '0')
        FROM tasks t WHERE id {_TASKS} AND born <= low ORDER BY id
    ), '')
    FROM search WHERE low = high
""")


_IF_VISIBLE = {
    now: text(f"SELECT * FROM ({query}) s WHERE project IN (SELECT project_id FROM project_access(:viewer))")
    for now, query in ((True, _NOW.text), (False, _AS_OF.text))
}


@dataclass(frozen=True, slots=True)
class TaskStates:
    position: int
    """The last action that the snapshot includes."""
    packed: str
    """One digit per task, task 1 first: the index of its state in TaskState."""

    def by_number(self) -> dict[int, TaskState]:
        return {number: _STATES[int(digit)] for number, digit in enumerate(self.packed, 1)}

    def count(self, state: TaskState) -> int:
        return self.packed.count(str(_STATES.index(state)))

    def numbers(self, state: TaskState) -> list[int]:
        wanted = str(_STATES.index(state))
        return [number for number, digit in enumerate(self.packed, 1) if digit == wanted]


@dataclass(frozen=True, slots=True)
class Progress:
    """A locked task counts as its state before the lock."""

    to_map: int
    to_check: int
    done: int
    unmappable: int

    @property
    def total(self) -> int:
        return self.to_map + self.to_check + self.done + self.unmappable

    @property
    def percent_mapped(self) -> float:
        return self._percent(self.to_check + self.done)

    @property
    def percent_done(self) -> float:
        return self._percent(self.done)

    def _percent(self, count: int) -> float:
        return 100 * count / (self.total - self.unmappable) if count else 0.0


async def all_tasks_states(db: Runner, user: User | None, project: int, as_of: datetime | None = None) -> TaskStates:
    """One consistent snapshot: now, or as it was at `as_of`."""
    viewer = user.id if user else None
    row = (
        await db.row(_IF_VISIBLE[as_of is None], projects=[project], moment=as_of, viewer=viewer)
        if 0 < project < 2**31
        else None
    )
    if row is None:
        raise no_such_project()
    return TaskStates(*row[1:])


async def get_task_states(db: Runner, as_of: datetime | None, projects: Sequence[int]) -> dict[int, TaskStates]:
    """For projects that have passed the access rule."""
    rows = await db.rows(_NOW if as_of is None else _AS_OF, projects=list(projects), moment=as_of)
    return {project: TaskStates(position, packed) for project, position, packed in rows}


async def get_progress(db: Runner, projects: Sequence[int]) -> dict[int, Progress]:
    rows = await db.rows(select(project_totals).where(among(project_totals.c.project_id, projects)))
    return {row.project_id: Progress(row.to_map, row.to_check, row.done, row.unmappable) for row in rows}
