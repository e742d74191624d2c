"""A whole project at a glance: every task's state, and progress."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from db.access.rights import no_such_project
from db.accounts.users import User
from db.core.engine import Runner
from db.core.prepared import array_text
from db.mapping.bookmarks import Bookmark
from db.mapping.states import TaskState

_STATES = list(TaskState)
_SKIPPED = "-"
_DIGIT = "CASE state " + " ".join(f"WHEN '{state}' THEN '{i}'" for i, state in enumerate(_STATES)) + " END"

# As in `among`, the subquery lets PostgreSQL keep one plan.
_ASKED = "project_id = ANY (CAST((SELECT CAST(%(projects)s AS integer[])) AS integer[]))"

_NOW = f"""
    SELECT project, position, (
        SELECT string_agg({_DIGIT}, '')
        FROM (SELECT state FROM task_heads WHERE is_task_of(task_id, project) ORDER BY task_id) in_order
    )
    FROM (SELECT project_id AS project, position FROM project_totals WHERE {_ASKED}) ends
"""

# Times never decrease along the log, so the last position by a given time is found by halving.
_AS_OF = f"""
    WITH RECURSIVE search (project, low, high) AS (
        SELECT project_id, 0, position FROM project_totals WHERE {_ASKED}
        UNION ALL
        SELECT project, CASE WHEN at <= %(moment)s THEN position ELSE low END,
               CASE WHEN at <= %(moment)s THEN high ELSE position - 1 END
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
        FROM tasks t WHERE is_task_of(id, project) AND born <= low ORDER BY id
    ), '')
    FROM search WHERE low = high
"""

# The tasks' numbers are fetched only if some are skipped. OFFSET has the digits worked out once.
_BORN = "SELECT number FROM tasks WHERE is_task_of(id, project) AND born <= place"
_AS_JSON = f"""
    SELECT json_agg(json_build_array(
        project, place, (SELECT at FROM actions WHERE project_id = project AND position = place), digits,
        CASE WHEN length(digits) < ({_BORN} ORDER BY id DESC LIMIT 1) THEN ARRAY({_BORN} ORDER BY id) END
    )) FROM ({{}} OFFSET 0) snapshots (project, place, digits)
"""
_VISIBLE = " WHERE project IN (SELECT project_id FROM project_access(CAST(%(viewer)s AS integer)))"

_MILESTONES = """
    SELECT ARRAY(
        SELECT DISTINCT (SELECT at FROM actions WHERE project_id = totals.project_id AND position = step.position)
        FROM (SELECT (part * CAST(position AS bigint) + 99) / 100 FROM generate_series(1, 100) part) step (position)
        WHERE step.position > 0 ORDER BY 1
    ) FROM project_totals totals WHERE project_id = %(project)s
"""


@dataclass(frozen=True, slots=True)
class TaskStates:
    position: int
    """The last action that the snapshot includes."""
    stamp: str
    marks: str
    """As `packed`, but with a dash for each number that no task has."""

    @property
    def packed(self) -> str:
        """One digit per number, from 1: the index of the task's state in TaskState.

        A skipped number reads as SPLIT, the state that every client already leaves out of maps and progress.
        """
        return self.marks.replace(_SKIPPED, _digit(TaskState.SPLIT))

    def by_number(self) -> dict[int, TaskState]:
        return {digit.end(): _STATES[int(digit[0])] for digit in re.finditer(r"\d", self.marks)}

    def count(self, state: TaskState) -> int:
        return self.marks.count(_digit(state))

    def numbers(self, state: TaskState) -> list[int]:
        found = np.flatnonzero(np.frombuffer(self.marks.encode(), np.uint8) == ord(_digit(state)))
        numbers: list[int] = (found + 1).tolist()
        return numbers


def _digit(state: TaskState) -> str:
    return str(_STATES.index(state))


def _spread(digits: str, numbers: list[int]) -> str:
    marks = np.full(numbers[-1] + 1, ord(_SKIPPED), np.uint8)
    marks[numbers] = np.frombuffer(digits.encode(), np.uint8)
    return marks[1:].tobytes().decode()


async def all_tasks_states(db: Runner, user: User | None, project: int, as_of: datetime | None = None) -> TaskStates:
    """One consistent snapshot: now, or as it was at `as_of`."""
    if 0 < project < 2**31:
        for states in (await _snapshots(db, as_of, [project], _VISIBLE, viewer=user and user.id)).values():
            return states
    raise no_such_project()


async def get_task_states(db: Runner, as_of: datetime | None, projects: Sequence[int]) -> dict[int, TaskStates]:
    """For projects that have passed the access rule."""
    return await _snapshots(db, as_of, projects)


async def get_milestones(db: Runner, projects: Sequence[int]) -> dict[int, list[datetime]]:
    """The times by which each hundredth of the log was written, for projects that have passed the access rule."""
    return {project: await db.call(_MILESTONES, project=project) for project in projects}


async def _snapshots(
    db: Runner, as_of: datetime | None, projects: Sequence[int], condition: str = "", **params: object
) -> dict[int, TaskStates]:
    statement = _AS_JSON.format(_NOW if as_of is None else _AS_OF) + condition
    rows = await (db if as_of is None else db.heavy).call(
        statement, projects=array_text(projects), moment=as_of, **params
    )
    return {
        project: TaskStates(
            *Bookmark.at(position, at and datetime.fromisoformat(at)), _spread(digits, numbers) if numbers else digits
        )
        for project, position, at, digits, numbers in rows or ()
    }
