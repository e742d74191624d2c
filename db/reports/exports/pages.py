"""A whole project in pages, for projects that have passed the access rule. Each page is one statement."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import text

from db.core.engine import Runner
from db.core.paging import Key
from db.reports.statistics import Contribution, ContributorOrder, list_contributors
from db.reports.tables import user_reports

PAGE = 500

_FEATURES = text("""
    SELECT CAST(json_build_object(
        'type', 'Feature', 'id', number, 'geometry', CAST(ST_AsGeoJSON(ST_ForcePolygonCCW(geometry), 15) AS json),
        'properties', json_build_object(
            'number', number, 'state', coalesce(latest.state, 'TO_MAP'), 'x', x, 'y', y, 'z', zoom,
            'properties', properties
        )
    ) AS text)
    FROM tasks t LEFT JOIN LATERAL (
        SELECT state FROM actions WHERE task_id = t.id AND position <= :position ORDER BY position DESC LIMIT 1
    ) latest ON true
    WHERE id BETWEEN task_id(:project, :first) AND task_id(:project, :last)
      AND born <= :position AND latest.state IS DISTINCT FROM 'SPLIT'
    ORDER BY id
""")

_ENTRIES = text("""
    SELECT position, at, task_number, kind, state, (SELECT name FROM users WHERE id = actor_id), undoes,
           (SELECT text FROM action_texts WHERE project_id = a.project_id AND position = a.position)
    FROM actions a WHERE project_id = :project AND position BETWEEN :first AND :last ORDER BY position
""")

_END = text("SELECT position, tasks FROM project_totals WHERE project_id = :project")


@dataclass(frozen=True, slots=True)
class End:
    """How far a project had come at one moment."""

    position: int
    tasks: int


@dataclass(frozen=True, slots=True)
class Entry:
    position: int
    at: datetime
    task: int
    kind: str
    state: str
    user: str | None
    undoes: int | None
    text: str | None


async def get_end(db: Runner, project: int) -> End:
    return End(*(await db.row(_END, project=project) or (0, 0)))


async def feature_pages(db: Runner, project: int, end: End) -> AsyncIterator[Sequence[str]]:
    """Each task that was not split by then, as a GeoJSON Feature with the state that it had."""
    for first, last in _spans(end.tasks):
        yield await db.values(_FEATURES, project=project, position=end.position, first=first, last=last)


async def history_pages(db: Runner, project: int, end: End) -> AsyncIterator[Sequence[Entry]]:
    """Oldest first."""
    for first, last in _spans(end.position):
        yield [Entry(*row) for row in await db.rows(_ENTRIES, project=project, first=first, last=last)]


async def contributor_pages(db: Runner, project: int) -> AsyncIterator[Sequence[Contribution]]:
    # A ranking would shift between two pages, and someone would be listed twice or not at all.
    listing = replace(list_contributors(ContributorOrder.MAPPED), order=[user_reports.c.user_id], descending=False)
    after: Key | None = None
    while True:
        page = (await listing.pages(db, [project], PAGE, after))[project]
        yield page.items
        if not page.has_more:
            return
        after = page.keys[-1]


def _spans(count: int) -> list[tuple[int, int]]:
    return [(first, min(first + PAGE - 1, count)) for first in range(1, count + 1, PAGE)]
