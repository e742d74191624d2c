"""Following every project's log from a position that commits together with the results."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeAlias

from sqlalchemy import text, update

from db.engine import Database, Transaction
from db.projects.manage import share_project
from db.work.tables import sweep_positions

STRETCH_ACTIONS = 2_000

_BEHIND = text("""
    SELECT t.project_id, t.position FROM project_totals t
    LEFT JOIN sweep_positions s ON s.project_id = t.project_id AND s.sweep = :sweep
    WHERE t.position > coalesce(s.position, 0) ORDER BY t.project_id
""")
_HOLD = text("""
    INSERT INTO sweep_positions AS s SELECT id, :sweep, 0 FROM projects WHERE id = :project
    ON CONFLICT (project_id, sweep) DO UPDATE SET position = s.position RETURNING position
""")


@dataclass(frozen=True, slots=True)
class Stretch:
    """The actions of a project with `after < position <= through`."""

    project: int
    after: int
    through: int


Sweeper: TypeAlias = Callable[[Transaction, Stretch], Awaitable[int]]


async def sweep(db: Database, name: str, handle: Sweeper) -> int:
    """Hands over each action once, in short transactions, and sums the counts. One project's failure stops no other."""
    count, failures = 0, []
    for project, end in await db.rows(_BEHIND, sweep=name):
        try:
            count += await _sweep_project(db, name, handle, project, end)
        except Exception as error:
            error.add_note(f"While sweeping project {project}.")
            failures.append(error)
    if failures:
        raise failures[0]
    return count


async def hold_sweep(transaction: Transaction, name: str, project: int) -> int | None:
    """The sweep's position, which stays put until the transaction ends. None if the project is gone."""
    await share_project(transaction, project)
    position: int | None = await transaction.value(_HOLD, sweep=name, project=project)
    return position


async def move_sweep(transaction: Transaction, name: str, project: int, position: int) -> None:
    await transaction.run(update(sweep_positions).filter_by(project_id=project, sweep=name).values(position=position))


async def _sweep_project(db: Database, name: str, handle: Sweeper, project: int, end: int) -> int:
    count = through = 0
    while through < end:
        async with db.transaction() as transaction:
            after = await hold_sweep(transaction, name, project)
            if after is None or after >= end:
                break
            through = min(end, after + STRETCH_ACTIONS)
            count += await handle(transaction, Stretch(project, after, through))
            await move_sweep(transaction, name, project, through)
    return count
