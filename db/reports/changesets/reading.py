"""What was found, for actions and projects that have passed the access rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import text

from db.core.engine import Runner
from db.core.prepared import prepared_once
from db.reports.changesets.model import Changeset, ChangesetSearch
from db.reports.changesets.searches import SWEEP

MOST_LISTED = 100

_PLACES = "unnest(CAST(:projects AS integer[]), CAST(:positions AS integer[])) wanted (project, action)"
_CHANGESETS = prepared_once(
    text(f"""
    SELECT project, action, c.* FROM {_PLACES}, LATERAL (
        SELECT id, url, created_at, edits, comment, open FROM changesets
        WHERE project_id = project AND position = action ORDER BY id LIMIT {MOST_LISTED}
    ) c ORDER BY id
""")
)
# A finish that the module has not come to yet is pending too.
_SEARCHES = prepared_once(
    text(f"""
    SELECT project, action, coalesce(
        (SELECT state FROM changeset_searches WHERE project_id = project AND position = action),
        (
            SELECT 'PENDING' FROM searchable_finish(CAST(:site AS text), project, action) WHERE NOT EXISTS (
                SELECT FROM sweep_positions WHERE project_id = project AND sweep = '{SWEEP}' AND position >= action
            )
        ),
        'NOT_SEARCHED'
    ) FROM {_PLACES}
""")
)
# Few finishes were ever undone or struck, so only those are asked whether they stand.
_FOUND = text("""
    WITH fallen AS MATERIALIZED (
        SELECT project, position FROM unnest(CAST(:projects AS integer[])) project, LATERAL (
            SELECT task_id, undoes AS position FROM actions WHERE is_task_of(task_id, project) AND undoes IS NOT NULL
            UNION
            SELECT task_id, position FROM struck_actions WHERE is_task_of(task_id, project)
        ) doubted WHERE NOT EXISTS (SELECT FROM still_standing(doubted.task_id, doubted.position) OFFSET 0)
    )
    SELECT width_bucket(finished_at, CAST(:bounds AS timestamptz[])) - 1,
           string_agg(int8send(id) || int4send(edits), '')
    FROM changesets c
    WHERE project_id = ANY (CAST(:projects AS integer[])) AND finished_at >= :since AND finished_at < :until
      AND NOT EXISTS (SELECT FROM fallen WHERE project = c.project_id AND position = c.position)
    GROUP BY 1
""")
_PACKED = np.dtype([("id", ">i8"), ("edits", ">i4")])

Place = tuple[int, int]
"""A project, and a position in its log."""


@dataclass(frozen=True, slots=True)
class ChangesetTotals:
    changesets: int
    edits: int


async def get_changesets(db: Runner, places: Sequence[Place]) -> dict[Place, list[Changeset]]:
    found: dict[Place, list[Changeset]] = {place: [] for place in places}
    for project, position, *columns in await db.rows(_CHANGESETS, **_arrays(places)):
        found[project, position].append(Changeset(*columns))
    return found


async def get_searches(db: Runner, site: str | None, places: Sequence[Place]) -> dict[Place, ChangesetSearch]:
    """`site` is the one that is being searched, if any."""
    rows = await db.rows(_SEARCHES, site=site, **_arrays(places))
    return {(project, position): ChangesetSearch(state) for project, position, state in rows}


async def get_totals(
    db: Runner, period: tuple[datetime, datetime], groups: Sequence[tuple[int, ...]]
) -> dict[tuple[int, ...], ChangesetTotals]:
    """For each group of projects, of the period's finishes that stand. A changeset behind several counts once."""
    return {group: (await totals_between(db, group, period))[0] for group in groups}


async def totals_between(db: Runner, projects: Sequence[int], bounds: Sequence[datetime]) -> list[ChangesetTotals]:
    """Likewise, between each two neighbouring bounds."""
    if not bounds:
        return []
    rows = await db.heavy.rows(_FOUND, projects=list(projects), bounds=list(bounds), since=bounds[0], until=bounds[-1])
    found = {index: _each_once(packed) for index, packed in rows}
    return [found.get(index, ChangesetTotals(0, 0)) for index in range(len(bounds) - 1)]


def _each_once(packed: bytes) -> ChangesetTotals:
    """Each with its highest count. PostgreSQL would group so many on disk."""
    rows = np.frombuffer(packed, _PACKED)
    ids, which = np.unique(rows["id"].astype(np.int64), return_inverse=True)
    edits = np.zeros(len(ids), np.int64)
    np.maximum.at(edits, which, rows["edits"].astype(np.int64))
    return ChangesetTotals(len(ids), int(edits.sum()))


def _arrays(places: Sequence[Place]) -> dict[str, list[int]]:
    return {"projects": [place[0] for place in places], "positions": [place[1] for place in places]}
