"""Following every project's log from a position that commits together with the results."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from sqlalchemy import Executable, select, text, update

from db.core.engine import Database, Runner, Transaction
from db.core.locks import share_project
from db.work.tables import sweep_positions

STRETCH_ACTIONS = 2_000

_BEHIND = text("""
    SELECT ahead.project_id, ahead.position FROM (
        SELECT project_id, position FROM project_totals WHERE CAST(:leader AS text) IS NULL
        UNION ALL
        SELECT project_id, position FROM sweep_positions WHERE sweep = :leader
    ) ahead
    LEFT JOIN sweep_positions s ON s.project_id = ahead.project_id AND s.sweep = :sweep
    WHERE ahead.position > coalesce(s.position, 0)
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

    @property
    def positions(self) -> range:
        return range(self.after + 1, self.through + 1)


Sweeper: TypeAlias = Callable[[Transaction, Stretch], Awaitable[int]]


async def sweep(db: Database, name: str, handle: Sweeper) -> int:
    """Hands over each action once, in short transactions, and sums the counts."""
    ends = await projects_behind(db, name)
    return await for_each_project(ends, lambda project: sweep_project(db, name, handle, project, ends[project]))


async def projects_behind(db: Database, name: str, leader: str | None = None) -> dict[int, int]:
    """Each project in which the sweep is behind the log, or behind the sweep `leader`, with the position to reach."""
    return {project: end for project, end in await db.rows(_BEHIND, sweep=name, leader=leader)}


async def for_each_project(projects: Iterable[int], work: Callable[[int], Awaitable[int]]) -> int:
    """Sums the counts. One project's failure stops no other."""
    count, failures = 0, []
    for project in sorted(projects):
        try:
            count += await work(project)
        except Exception as error:
            error.add_note(f"In project {project}.")
            failures.append(error)
    if failures:
        raise failures[0]
    return count


async def sweep_position(db: Runner, name: str, project: int) -> int:
    return int(await db.value(select(sweep_positions.c.position).filter_by(project_id=project, sweep=name)) or 0)


async def hold_sweep(transaction: Transaction, name: str, project: int) -> int | None:
    """The sweep's position, which stays put until the transaction ends. None if the project is gone."""
    await share_project(transaction, project)
    position: int | None = await transaction.value(_HOLD, sweep=name, project=project)
    return position


async def move_sweep(transaction: Transaction, name: str, project: int, position: int) -> None:
    await transaction.run(update(sweep_positions).filter_by(project_id=project, sweep=name).values(position=position))


async def sweep_project(
    db: Database, name: str, handle: Sweeper, project: int, end: int, next_stop: Executable | None = None
) -> int:
    """`next_stop` finds the first place at or after `:position` where a stretch may end."""
    count = through = 0
    while through < end:
        async with db.transaction() as transaction:
            after = await hold_sweep(transaction, name, project)
            if after is None or after >= end:
                break
            through = min(end, after + STRETCH_ACTIONS)
            if next_stop is not None and through < end:
                through = min(end, await transaction.value(next_stop, project=project, position=through) or end)
            count += await handle(transaction, Stretch(project, after, through))
            await move_sweep(transaction, name, project, through)
    return count
