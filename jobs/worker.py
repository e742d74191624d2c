"""Runs the work queue's rows through their handlers."""

import asyncio
import itertools
import logging
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4

from db.core.engine import Database, Transaction
from db.core.errors import DatabaseUnavailable, ErrorCode, Refusal
from db.core.outages import ConnectionLost
from db.core.words import say
from db.work import queue
from db.work.queue import Work
from jobs import load
from jobs.declare import AnyTask, QueueTask, WaitingTask
from jobs.leases import PAUSE_SECONDS, Overran, describe, renewing, storable, worth_tracing
from jobs.load import MaxCosts
from jobs.settings import JobSettings

_POLL_SECONDS = 2
_TURNS_PER_OVERDUE_BATCH = 10
_REST_PER_WORK = 4
_WAITING_CONNECTIONS = 4
_FIRST_PAUSE = timedelta(seconds=5)

log = logging.getLogger(__name__)


@dataclass
class Tally:
    done: int = 0
    failed: int = 0
    last_error: str | None = None


class Worker:
    def __init__(self, db: Database, tasks: Mapping[str, AnyTask], settings: JobSettings) -> None:
        self._db = db
        self._tasks = tasks
        self._settings = settings
        self._lease = timedelta(seconds=settings.lease_seconds)
        self._max_wait = timedelta(seconds=settings.max_wait_seconds)
        self._waiting_connections = asyncio.Semaphore(_WAITING_CONNECTIONS)
        self.wake = asyncio.Event()

    async def work(self) -> None:
        """Runs what the load allows, until cancelled."""
        async with asyncio.TaskGroup() as aside:
            await self._serve(aside)

    async def _serve(self, aside: asyncio.TaskGroup) -> None:
        for turn in itertools.count(1):
            self.wake.clear()
            max_costs, tally, started = load.max_costs_under(load.machine_load()), Tally(), time.monotonic()
            run_batch = partial(self._run_batch, aside, max_costs, tally)
            try:
                # Rows that have waited too long get a share of the turns, however much else there is to do.
                if turn % _TURNS_PER_OVERDUE_BATCH == 0 and await run_batch(self._max_wait):
                    continue
                if await run_batch():
                    continue
                # All that is left is barred by the load, so it gets only a share of the time.
                if await run_batch(self._max_wait):
                    await self._rest(_REST_PER_WORK * (time.monotonic() - started))
                    continue
            except DatabaseUnavailable:
                pass
            except Exception:
                log.exception("The work queue could not be served")
            await self._rest(_POLL_SECONDS)

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.wake.wait()

    async def drain(self, max_costs: MaxCosts, progress: Callable[[int, int], None]) -> Tally:
        """Ignores the load, and also waits for the rows that other workers are running."""
        tally = Tally()
        try:
            async with asyncio.TaskGroup() as aside:
                while outstanding := await queue.count_outstanding(self._db, max_costs):
                    total = tally.done + tally.failed + outstanding
                    progress(tally.done + tally.failed, total)
                    if not await self._run_batch(aside, max_costs, tally):
                        await asyncio.sleep(PAUSE_SECONDS / 5)
                    while await self._run_batch(aside, max_costs, tally):
                        progress(tally.done + tally.failed, total)
        except ExceptionGroup as group:
            # Nothing that runs aside raises, so this is the loop's own error.
            raise group.exceptions[0] from None
        return tally

    async def _run_batch(
        self, aside: asyncio.TaskGroup, max_costs: MaxCosts, tally: Tally, waited: timedelta | None = None
    ) -> bool:
        claim = uuid4()
        batch = await queue.claim_batch(self._db, claim, self._lease, max_costs, waited)
        if not batch:
            return False
        if isinstance(self._tasks.get(batch[0].task), WaitingTask):
            aside.create_task(self._run_aside(claim, batch, tally))
        else:
            await self._run_claimed(claim, batch, tally)
        return True

    async def _run_aside(self, claim: UUID, batch: Sequence[Work], tally: Tally) -> None:
        """After an error here, the rows run again when their lease ends."""
        try:
            await self._run_claimed(claim, batch, tally)
        except* DatabaseUnavailable:
            pass
        except* Exception:
            log.exception("The work queue could not be served")

    async def _run_claimed(self, claim: UUID, batch: Sequence[Work], tally: Tally) -> None:
        try:
            async with renewing(self._settings, lambda: queue.renew_claim(self._db, claim, batch, self._lease)):
                fit = []
                for work in batch:
                    if fault := self._fault(work):
                        await self._fail(claim, work, fault, _pause_after(work), tally)
                    else:
                        fit.append(work)
                match self._tasks.get(batch[0].task):
                    case QueueTask() as task if fit:
                        await self._handle(task, claim, fit, tally)
                    case WaitingTask() as task:
                        async with asyncio.TaskGroup() as rows:
                            for work in fit:
                                rows.create_task(self._wait_on(task, claim, work, tally))
        except Overran as error:
            for work in batch:
                await self._fail(claim, work, describe(error), _pause_after(work), tally)
        except asyncio.CancelledError:
            with suppress(DatabaseUnavailable):
                await queue.give_back(self._db, claim, batch)
            raise

    def _fault(self, work: Work) -> str | None:
        if work.attempt > queue.MAX_ATTEMPTS:
            return "Its worker stopped during the last attempt."
        try:
            require_runnable(self._tasks, work.task, work.entity, work.record_id, work.params)
        except Refusal as refusal:
            return storable(refusal.message)
        return None

    async def _handle(self, task: QueueTask, claim: UUID, batch: Sequence[Work], tally: Tally) -> None:
        try:
            async with self._db.transaction() as transaction:
                await task.handle(transaction, batch)
                await queue.finish_work(transaction, claim, batch)
            tally.done += len(batch)
            return
        except Exception as error:
            if len(batch) == 1:
                return await self._fail_with(claim, batch[0], error, tally)
        middle = len(batch) // 2
        await self._handle(task, claim, batch[:middle], tally)
        await self._handle(task, claim, batch[middle:], tally)

    async def _wait_on(self, task: WaitingTask, claim: UUID, work: Work, tally: Tally) -> None:
        try:
            await task.handle(self._begin, self._settings, work)
            async with self._begin() as transaction:
                await queue.finish_work(transaction, claim, [work])
            tally.done += 1
        except Exception as error:
            await self._fail_with(claim, work, error, tally)

    @asynccontextmanager
    async def _begin(self) -> AsyncIterator[Transaction]:
        """Any number of rows may wait side by side, so they share a few connections."""
        async with self._waiting_connections, self._db.transaction() as transaction:
            yield transaction

    async def _fail_with(self, claim: UUID, work: Work, error: Exception, tally: Tally) -> None:
        # An outage uses up an attempt too, because the row may be what brings the database down.
        log.warning(
            "Queued work %s (%s) failed: %s", work.id, work.task, describe(error), exc_info=worth_tracing(error)
        )
        # A lost connection can be recorded only once the database is back, so there is nothing more to wait for.
        pause = _FIRST_PAUSE if isinstance(error, ConnectionLost) else _pause_after(work)
        await self._fail(claim, work, describe(error), pause, tally)

    async def _fail(self, claim: UUID, work: Work, error: str, pause: timedelta, tally: Tally) -> None:
        await queue.fail_work(self._db, claim, work, error, pause)
        tally.failed += 1
        tally.last_error = error


def _pause_after(work: Work) -> timedelta:
    """5, 20, 80 and then 320 seconds."""
    return _FIRST_PAUSE * int(4 ** (min(work.attempt, queue.MAX_ATTEMPTS) - 1))


def require_runnable(
    tasks: Mapping[str, AnyTask], name: str, entity: str | None, record_id: int | None, params: object
) -> None:
    """Refuses a row that could only fail."""
    task = tasks.get(name)
    if task is None:
        cause = say(
            "no_such_queue_task", "There is no queue task of this name. There are: {known}.", known=sorted(tasks)
        )
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "task")
    if task.entities and (entity not in task.entities or record_id is None):
        cause = say(
            "queue_task_needs_record",
            "This task needs a record, and one of the entities {entities}.",
            entities=list(task.entities),
        )
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "task")
    try:
        if task.check_params:
            task.check_params(params)
    except Exception as error:
        # Whatever a package's check raises, the fault stays with this row.
        cause = say("queue_params_refused", "This task cannot take these params. {detail}", detail=str(error))
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "params") from error
