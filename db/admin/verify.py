"""Compares everything derived with what it is derived from, and rebuilds it."""

from sqlalchemy import select

from db.core.derived import Derived, Difference
from db.core.engine import Database
from db.core.locks import hold_project
from db.locations import derived as locations
from db.mapping.derived import HEADS, TOTALS
from db.projects.tables import projects
from db.reports import derived as reports
from db.reports.flags import derived as flags
from db.synoptic import counts

_DERIVED: list[Derived] = [
    HEADS,
    TOTALS,
    *reports.DERIVED,
    *flags.DERIVED,
    *locations.DERIVED,
    counts.TOTALS,
    counts.ROWS,
]


async def all_projects(db: Database) -> list[int]:
    return await db.values(select(projects.c.id).order_by(projects.c.id))


async def verify_project(db: Database, project: int) -> list[Difference]:
    """Reads one snapshot, so it is exact while others work, and holds nobody up."""
    async with db.transaction(snapshot=True) as transaction:
        found = [await derived.difference(transaction, project) for derived in _DERIVED]
    return [difference for difference in found if difference]


async def repair_project(db: Database, project: int) -> None:
    """Work on the project waits meanwhile."""
    async with db.transaction() as transaction:
        await hold_project(transaction, project)
        for derived in _DERIVED:
            await derived.rebuild(transaction, project)


async def verify(db: Database) -> list[Difference]:
    return [difference for project in await all_projects(db) for difference in await verify_project(db, project)]
