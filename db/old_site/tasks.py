"""Tasks and their histories in the Tasking Manager's words, for projects that have passed the access rule.

It deletes a task that is split and knows no retired ones, so both are left out.
"""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import TextClause, text

from db.core.engine import Runner
from db.core.task_ids import task_id
from db.mapping.states import TaskState

PAGE = 1_000
MAX_TASK_HISTORY = 1_000

_STATUSES = {
    TaskState.TO_MAP: "READY",
    TaskState.LOCKED_FOR_MAPPING: "LOCKED_FOR_MAPPING",
    TaskState.TO_CHECK: "MAPPED",
    TaskState.LOCKED_FOR_CHECKING: "LOCKED_FOR_VALIDATION",
    TaskState.DONE: "VALIDATED",
    TaskState.UNMAPPABLE: "BADIMAGERY",
    TaskState.SPLIT: "SPLIT",
}
_UNLISTED = "('COMMENT', 'RELEASE', 'EXPIRE', 'ADD', 'RETIRE', 'RESTORE')"
"""The kinds of action that are no activity there. The end of a lock only gives the lock's own row its duration."""


def _status(state: str, outcome_kind: str) -> str:
    plain = " ".join(f"WHEN '{ours}' THEN '{theirs}'" for ours, theirs in _STATUSES.items())
    return (
        f"CASE WHEN {state} = 'TO_MAP' AND {outcome_kind} = 'BAD' THEN 'INVALIDATED' ELSE CASE {state} {plain} END END"
    )


def _account(user: str) -> str:
    """Their id at OpenStreetMap, if that is known. `osm_account` writes it after a space."""
    return f"(SELECT CAST(nullif(split_part(outside_id, ' ', 2), '') AS bigint) FROM users WHERE id = {user})"


def _latitude(row: str) -> str:
    return f"degrees(atan(sinh(pi() * (1 - ({row}) / 2 ^ (zoom - 1)))))"


def _paged(item: str) -> TextClause:
    return text(f"""
        SELECT max(number), string_agg(item, ',' ORDER BY number) FROM (
            SELECT h.number, CASE WHEN h.state NOT IN ('SPLIT', 'RETIRED') THEN CAST({item} AS text) END AS item
            FROM (
                SELECT * FROM task_heads
                WHERE is_task_of(task_id, :project) AND task_id > task_id(:project, :after)
                  AND (CAST(:numbers AS integer[]) IS NULL OR number = ANY (CAST(:numbers AS integer[])))
                ORDER BY task_id LIMIT {PAGE}
            ) h OFFSET 0
        ) page
    """)


def _feature(geometry: str) -> str:
    return f"""(
        SELECT json_build_object('type', 'Feature', 'geometry', {geometry}, 'properties', json_build_object(
            'taskId', h.number, 'taskX', x, 'taskY', (1 << zoom) - 1 - y, 'taskZoom', zoom,
            'taskIsSquare', coalesce(
                abs(ST_Area(geometry) / (360 / 2 ^ zoom * ({_latitude("y")} - {_latitude("y + 1")})) - 1) < 0.002, false
            ),
            'taskStatus', {_STATUS_NOW}, 'lockedBy', {_account("h.holder_id")},
            'mappedBy', CASE WHEN h.resting_state <> 'TO_MAP' THEN {_account("h.mapper_id")} END,
            'validatedBy', CASE WHEN h.outcome_kind = 'GOOD' THEN {_account("h.outcome_by")} END
        )) FROM tasks WHERE id = h.task_id
    )"""


_STATUS_NOW = _status("h.state", "h.outcome_kind")
_FEATURES = _paged(_feature("CAST(ST_AsGeoJSON(ST_ForcePolygonCCW(geometry), 15) AS json)"))
_BARE_FEATURES = _paged(_feature("NULL"))
_LATEST = _paged(f"""(
    SELECT json_build_object(
        'taskId', h.number, 'taskStatus', {_STATUS_NOW},
        'actionDate', to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
        'actionBy', (SELECT name FROM users WHERE id = actor_id)
    ) FROM (SELECT) one LEFT JOIN (
        SELECT at, actor_id FROM actions WHERE task_id = h.task_id AND kind NOT IN {_UNLISTED}
        ORDER BY position DESC LIMIT 1
    ) newest ON true
)""")
_ONE = text(f"""
    SELECT {_STATUS_NOW}, (SELECT name FROM users WHERE id = h.holder_id) FROM task_heads h
    WHERE task_id = :task AND state NOT IN ('SPLIT', 'RETIRED')
""")

_EVENTS = f"""
    SELECT a.position, a.task_number, a.at, (SELECT name FROM users WHERE id = a.actor_id), CAST(a.kind AS text),
           CASE WHEN a.kind NOT IN {_UNLISTED}
                THEN {_status("a.state", "(SELECT kind FROM last_outcome(a.task_id, a.position))")} END,
           least(next.at, a.expires_at) - a.at, CAST(next.kind AS text),
           (SELECT text FROM action_texts WHERE project_id = a.project_id AND position = a.position)
    FROM ({{}}) a LEFT JOIN actions next ON next.task_id = a.task_id AND next.previous = a.position
    ORDER BY a.position DESC
"""
_OF_TASK = text(
    _EVENTS.format(f"SELECT * FROM actions WHERE task_id = :task ORDER BY position DESC LIMIT {MAX_TASK_HISTORY}")
)
_OF_PROJECT = text(
    _EVENTS.format(f"""
        SELECT * FROM actions WHERE project_id = :project AND kind NOT IN {_UNLISTED}
        ORDER BY position DESC LIMIT :most OFFSET :skipped
    """)
)
_COUNT = text(f"""
    SELECT position - (
        SELECT count(*) FROM actions WHERE project_id + 0 = :project AND project_id + 0 > 0 AND kind IN {_UNLISTED}
    ) FROM project_totals WHERE project_id = :project
""")


@dataclass(frozen=True, slots=True)
class Event:
    """One of our actions."""

    position: int
    task: int
    at: datetime
    by: str | None
    kind: str
    status: str | None
    """The one that it left the task in. None if it is no activity."""
    lasted: timedelta | None
    next_kind: str | None
    """Of the task's next action that is no comment."""
    text: str | None


def feature_pages(
    db: Runner, project: int, numbers: Sequence[int] | None = None, *, outlines: bool = True
) -> AsyncIterator[str]:
    """The members of a JSON array, in pieces."""
    return _pages(db, _FEATURES if outlines else _BARE_FEATURES, project, numbers)


def latest_pages(db: Runner, project: int) -> AsyncIterator[str]:
    """Each task's status and newest activity, as the members of a JSON array, in pieces."""
    return _pages(db, _LATEST, project, None)


async def _pages(db: Runner, statement: TextClause, project: int, numbers: Sequence[int] | None) -> AsyncIterator[str]:
    after, separator = 0, ""
    while True:
        after, items = await db.heavy.one(statement, project=project, after=after, numbers=numbers)
        if after is None:
            return
        if items:
            yield separator + items
            separator = ","


async def get_status(db: Runner, project: int, number: int) -> tuple[str, str | None] | None:
    """With the name of whoever holds its lock."""
    row = await db.row(_ONE, task=task_id(project, number))
    return (row[0], row[1]) if row else None


async def get_task_events(db: Runner, project: int, number: int) -> list[Event]:
    """Newest first."""
    return [Event(*row) for row in await db.rows(_OF_TASK, task=task_id(project, number))]


async def get_activities(db: Runner, project: int, skipped: int, most: int) -> tuple[list[Event], int]:
    """Newest first, and the number of them all."""
    total = await db.value(_COUNT, project=project) or 0
    rows = await db.rows(_OF_PROJECT, project=project, skipped=skipped, most=most) if skipped < total else []
    return [Event(*row) for row in rows], total
