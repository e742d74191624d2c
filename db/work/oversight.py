"""An admin's view of the queue."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Double, delete, func, select, true, update

from db.core.engine import Database, Runner, among
from db.core.paging import Listing, cursor_kind
from db.core.signals import Signal, send_signal
from db.work.tables import work_queue

_RUNNING = work_queue.c.claim.is_not(None) & (work_queue.c.not_before > func.now())
_HAS_ERROR = work_queue.c.error.is_not(None)


@dataclass(frozen=True, slots=True)
class QueueDepth:
    task: str
    waiting: int
    running: int
    retrying: int
    failed: int
    oldest_seconds: float | None


@dataclass(frozen=True, slots=True)
class QueuedWork:
    id: int
    task: str
    entity: str | None
    record_id: int | None
    params: Any
    cost_estimate: int
    priority: int
    created_on: datetime
    attempts: int
    error: str | None
    failed: bool


async def queue_depths(db: Runner) -> list[QueueDepth]:
    live, count = ~work_queue.c.failed, func.count()
    age = func.extract("epoch", func.now() - func.min(work_queue.c.created_on).filter(live))
    query = select(
        work_queue.c.task,
        count.filter(live, ~_RUNNING, ~_HAS_ERROR),
        count.filter(live, _RUNNING),
        count.filter(live, ~_RUNNING, _HAS_ERROR),
        count.filter(work_queue.c.failed),
        age.cast(Double),
    )
    return [QueueDepth(*row) for row in await db.rows(query.group_by(work_queue.c.task).order_by(work_queue.c.task))]


@cursor_kind("listwork")
def list_work(errors_only: bool) -> Listing[QueuedWork]:
    columns = [work_queue.c[field.name] for field in fields(QueuedWork)]
    query = select(*columns).where(_HAS_ERROR if errors_only else true())
    return Listing(query, [work_queue.c.id], lambda row: QueuedWork(*row[: len(columns)]))


async def retry_work(db: Database, ids: Sequence[int] | None) -> int:
    """Makes rows with an error run again at once, with all their attempts. None stands for all of them."""
    async with db.transaction() as transaction:
        await send_signal(transaction, Signal.WORK)
        return await transaction.run(
            update(work_queue)
            .where(_HAS_ERROR, ~_RUNNING, _chosen(ids, true()))
            .values(failed=False, attempts=0, error=None, claim=None, not_before=func.now())
        )


async def discard_work(db: Runner, ids: Sequence[int] | None) -> int:
    """Removes rows that are not running. None stands for all that have failed for good."""
    return await db.run(delete(work_queue).where(~_RUNNING, _chosen(ids, work_queue.c.failed)))


def _chosen(ids: Sequence[int] | None, otherwise: ColumnElement[bool]) -> ColumnElement[bool]:
    return otherwise if ids is None else among(work_queue.c.id, (id for id in ids if abs(id) < 2**63))
