"""How many of each user's tasks stand approved, in each project. A sweep counts them, so that no mapper waits."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from sqlalchemy import delete, func, select, text

from db.core.derived import Derived
from db.core.engine import Database, Transaction
from db.core.prepared import array_text
from db.reports.tables import approved_work
from db.work.sweeps import Stretch, sweep, sweep_position

_SWEEP = "levels"
_SWEPT = f"coalesce((SELECT position FROM sweep_positions WHERE project_id = :project AND sweep = '{_SWEEP}'), 0)"
_ADD = text("""
    INSERT INTO approved_work AS w
    SELECT :project, user_id, :sign * tasks FROM approvals(CAST(:tasks AS bigint[]), :through)
    ON CONFLICT (project_id, user_id) DO UPDATE SET tasks = w.tasks + excluded.tasks
""")

APPROVED_WORK = Derived(
    approved_work,
    f"SELECT CAST(:project AS integer), * FROM approvals(tasks_acted_on(:project, 0, {_SWEPT}), {_SWEPT})",
)


async def count_approvals(db: Database) -> None:
    await sweep(db, _SWEEP, _add_stretch)


@asynccontextmanager
async def changing_approvals(transaction: Transaction, project: int, tasks: Collection[int]) -> AsyncIterator[None]:
    """For a block that changes which outcomes of these tasks stand. The caller has the project to itself."""
    swept = await sweep_position(transaction, _SWEEP, project)
    async with _recounting(transaction, Stretch(project, swept, swept), tasks):
        yield


async def _add_stretch(transaction: Transaction, stretch: Stretch) -> int:
    tasks = await transaction.value(select(func.tasks_acted_on(stretch.project, stretch.after, stretch.through)))
    async with _recounting(transaction, stretch, tasks):
        return len(stretch.positions)


@asynccontextmanager
async def _recounting(transaction: Transaction, stretch: Stretch, tasks: Collection[int]) -> AsyncIterator[None]:
    where = {"project": stretch.project, "tasks": array_text(tasks)}
    await transaction.run(_ADD, sign=-1, through=stretch.after, **where)
    yield
    await transaction.run(_ADD, sign=1, through=stretch.through, **where)
    await transaction.run(delete(approved_work).filter_by(project_id=stretch.project, tasks=0))
