"""Indexes tasks against locations. The queue does it at once, and the schedule catches up what the queue lost."""

from collections import defaultdict
from collections.abc import Sequence

from db.core.engine import Database, Transaction
from db.locations import index
from db.work.queue import Work, enqueue
from jobs.declare import Module, QueueTask
from jobs.settings import JobSettings

_REMOVE = "task_spatial_index_builder_location_delete"


async def run(db: Database, _: JobSettings) -> int:
    return await index.catch_up(db)


async def handle_locations(transaction: Transaction, batch: Sequence[Work]) -> None:
    """A location that reaches many projects goes on in a new row, which says how far it has come."""
    task, by_start = batch[0].task, defaultdict(list)
    for work in batch:
        by_start[_start_of(work.params)].append(work)
    # One stretch of projects for each transaction, so that their locks are taken in ascending order.
    start = min(by_start)
    resume: dict[int, int | None] = {after: after for after in by_start}
    resume[start] = await index.index_locations(transaction, _records(by_start[start]), start, remove=task == _REMOVE)
    for after, rows in by_start.items():
        if resume[after] is not None:
            for location in _records(rows):
                await enqueue(transaction, task, "location", location, {"after_project": resume[after]}, cost=10)


async def handle_projects(transaction: Transaction, batch: Sequence[Work]) -> None:
    await index.index_projects(transaction, _records(batch))


async def handle_tasks(transaction: Transaction, batch: Sequence[Work]) -> None:
    await index.index_tasks(transaction, _records(batch))


def _records(batch: Sequence[Work]) -> list[int]:
    return [work.record_id for work in batch if work.record_id is not None]


def _start_of(params: object) -> int:
    match params:
        case {"after_project": int(project)}:
            if isinstance(project, bool) or not 0 <= project < 2**31:
                raise ValueError("In the params, after_project must be a project's number.")
            return project
    return 0


JOBS = [
    Module("spatial_index_builder", "5m", run),
    QueueTask("task_spatial_index_builder_location", handle_locations, ["location"], check_params=_start_of),
    QueueTask(_REMOVE, handle_locations, ["location"], check_params=_start_of),
    QueueTask("task_spatial_index_builder_project", handle_projects, ["project"]),
    QueueTask("task_spatial_index_builder_task", handle_tasks, ["task"]),
]
