"""Queueing work, and a worker's side of the queue: claim, renew, finish or fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Select, exists, func, insert, literal, select, text, update

from db.core.engine import Runner, among
from db.core.prepared import array_text
from db.work.tables import work_queue

MAX_ATTEMPTS = 5
BATCH_COST = 200
"""A batch holds rows whose costs add up to this."""

_FINISH = "SELECT finish_work(%(claim)s, CAST(%(batch)s AS bigint[]))"
# By columns, since an array for each row costs the database twice as much.
_CLAIM = """
    SELECT json_build_array(
        array_agg(id), array_agg(task), array_agg(entity), array_agg(record_id), array_agg(params), array_agg(attempts)
    ) FROM (
        SELECT * FROM claim_work(
            %(claim)s, %(lease)s, CAST(%(costs)s AS integer[]), now() - CAST(%(waited)s AS interval), %(budget)s
        ) ORDER BY id
    ) claimed HAVING count(*) > 0
"""


@dataclass(frozen=True, slots=True)
class Work:
    """A claimed row. `record_id` is the `id` of a row in the entity's table, which may be gone by now."""

    id: int
    task: str
    entity: str | None
    record_id: int | None
    params: Any
    attempt: int


async def enqueue(
    db: Runner,
    task: str,
    entity: str | None,
    record_id: int | None,
    params: Any = None,
    *,
    cost: int = 50,
    priority: int = 2,
) -> int:
    """Pass the transaction that causes the work, so that both happen or neither. Gives the row's id."""
    values = {"task": task, "entity": entity, "record_id": record_id, "params": params}
    statement = insert(work_queue).values(cost_estimate=cost, priority=priority, **values)
    return int(await db.value(statement.returning(work_queue.c.id)))


async def enqueue_missing(db: Runner, task: str, entity: str, records: Select[Any], *, cost: int, priority: int) -> int:
    """A row for each of these ids that has none waiting or running. Two calls for one task must not overlap."""
    (record,) = records.subquery().c
    # In the form that the queue's index has.
    queued = exists().where(func.coalesce(work_queue.c.record_id, text("0")) == record, work_queue.c.task == task)
    rows = select(record, *map(literal, (task, entity, cost, priority))).where(~queued.where(~work_queue.c.failed))
    columns = ["record_id", "task", "entity", "cost_estimate", "priority"]
    # Even an INSERT of no rows would wake every worker.
    if await db.value(rows.limit(1)) is None:
        return 0
    return len(await db.values(insert(work_queue).from_select(columns, rows).returning(work_queue.c.id)))


async def claim_batch(
    db: Runner, claim: UUID, lease: timedelta, max_costs: Sequence[int], waited: timedelta | None = None
) -> list[Work]:
    """Rows of one task. With `waited`, the batch of a row that has waited that long, whatever its cost."""
    columns = await db.call(
        _CLAIM, claim=claim, lease=lease, costs=array_text(max_costs), waited=waited, budget=BATCH_COST
    )
    return list(map(Work, *columns)) if columns else []


async def renew_claim(db: Runner, claim: UUID, batch: Sequence[Work], lease: timedelta) -> None:
    # Rows that are locked are being finished.
    held = select(work_queue.c.id).where(*_claimed(claim, batch)).with_for_update(skip_locked=True)
    await db.run(update(work_queue).where(work_queue.c.id.in_(held)).values(not_before=func.now() + lease))


async def finish_work(db: Runner, claim: UUID, batch: Sequence[Work]) -> None:
    await db.call(_FINISH, claim=claim, batch=array_text(work.id for work in batch))


async def fail_work(db: Runner, claim: UUID, work: Work, error: str, pause: timedelta) -> None:
    """It runs again after the pause or, if that was its last attempt, stays with its error."""
    await db.run(
        update(work_queue)
        .where(*_claimed(claim, [work]))
        .values(claim=None, error=error, not_before=func.now() + pause, failed=work.attempt >= MAX_ATTEMPTS)
    )


async def give_back(db: Runner, claim: UUID, batch: Sequence[Work]) -> None:
    """For a worker that is told to stop: the attempt does not count."""
    await db.run(
        update(work_queue)
        .where(*_claimed(claim, batch))
        .values(claim=None, not_before=func.now(), attempts=work_queue.c.attempts - 1)
    )


async def count_outstanding(db: Runner, max_costs: Sequence[int]) -> int:
    """Rows within these costs that are running, or could run now."""
    return int(
        await db.value(
            text("""
                SELECT count(*) FROM work_queue
                WHERE NOT failed AND cost_estimate <= (CAST(:max_costs AS integer[]))[priority]
                  AND (claim IS NOT NULL OR not_before <= now())
            """),
            max_costs=list(max_costs),
        )
    )


def _claimed(claim: UUID, batch: Sequence[Work]) -> list[Any]:
    return [among(work_queue.c.id, (work.id for work in batch)), work_queue.c.claim == claim]
