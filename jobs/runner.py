"""The scheduler and the worker of one process, and running their work on request."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.signals import Signal
from db.core.text import checked_line
from db.core.words import say
from db.geometry.properties import check_properties
from db.work.queue import enqueue
from jobs.registry import ALL_MODULES, WORK_QUEUE, Registry, discover
from jobs.scheduler import keep_schedules, run_module
from jobs.settings import JobSettings
from jobs.worker import Worker, require_runnable


def jobs_database(url: str, settings: JobSettings) -> Database:
    """A pool apart from that of requests. It grows, so that slow jobs never hold up a lease's renewal or each other."""
    return Database(url, pool_size=6, overflow=50, prepare=not settings.pooled)


@dataclass(frozen=True, slots=True)
class Step:
    """What running one module, or the queue, came to."""

    name: str
    count: int
    seconds: float
    error: str | None


class Jobs:
    def __init__(self, db: Database, settings: JobSettings, registry: Registry | None = None) -> None:
        self._db = db
        self._settings = settings
        self.registry = registry or discover()
        self.schedules = self.registry.schedules(settings)
        self._worker = Worker(db, self.registry.tasks, settings)

    def schedule_text(self, module: str) -> str:
        return self.registry.schedule_text(module, self._settings)

    def receive(self, signal: str, _: int) -> None:
        if signal in (Signal.WORK, Signal.MISSED):
            self._worker.wake.set()

    async def work(self) -> None:
        """Until cancelled."""
        schedules = {self.registry.modules[name]: schedule for name, schedule in self.schedules.items()}
        async with asyncio.TaskGroup() as group:
            group.create_task(keep_schedules(self._db, self._settings, schedules))
            group.create_task(self._worker.work())

    async def run_now(
        self,
        names: Sequence[str] | None = None,
        max_priority: int = 3,
        min_priority: int = 1,
        max_cost: int = 100,
        progress: Callable[[str, int, int], None] = lambda *_: None,
    ) -> list[Step]:
        """Returns when that work is done. The queue comes last, since modules may add to it."""
        _require_within("max_priority", max_priority, 1, 3)
        _require_within("min_priority", min_priority, 1, max_priority)
        _require_within("max_cost", max_cost, 1, 100)
        wanted = self._resolve([ALL_MODULES, WORK_QUEUE] if names is None else names)
        steps = []
        for name in (name for name in wanted if name != WORK_QUEUE):
            progress(name, 0, 1)
            run = await run_module(self._db, self._settings, self.registry.modules[name])
            assert run is not None
            steps.append(Step(name, run.count, run.seconds, run.error))
            progress(name, 1, 1)
        if WORK_QUEUE in wanted:
            started = time.monotonic()
            max_costs = tuple(max_cost if min_priority <= level <= max_priority else 0 for level in (1, 2, 3))
            tally = await self._worker.drain(max_costs, lambda done, total: progress(WORK_QUEUE, done, total))
            error = f"Rows that failed: {tally.failed:,}. The last error: {tally.last_error}" if tally.failed else None
            steps.append(Step(WORK_QUEUE, tally.done, time.monotonic() - started, error))
        return steps

    async def queue(
        self, task: str, entity: str | None, record_id: int | None, params: Any, cost: int, priority: int
    ) -> int:
        """Like plain SQL, but a row that could only fail is refused."""
        _require_within("cost_estimate", cost, 1, 100)
        _require_within("priority", priority, 1, 3)
        _require_within("record_id", record_id or 0, 0, 2**63 - 1)
        require_runnable(self.registry.tasks, task, entity and checked_line(entity, "entity"), record_id, params)
        try:
            check_properties({"params": params}, say("queued_work", "The work"))
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.phrase, "params") from None
        return await enqueue(self._db, task, entity, record_id, params, cost=cost, priority=priority)

    def _resolve(self, names: Sequence[str]) -> list[str]:
        known = [WORK_QUEUE, ALL_MODULES, *self.registry.modules]
        wanted: list[str] = []
        for name in (name.strip() for name in names or [""]):
            if name not in known:
                cause = say(
                    "no_such_job", "There is no job called {name!r}. There are: {known}.", name=name[:100], known=known
                )
                raise Refusal(ErrorCode.INVALID_INPUT, cause, "tasks")
            wanted += self.schedules if name == ALL_MODULES else [name]
        return list(dict.fromkeys(wanted))


def _require_within(field: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        cause = say(
            "number_out_of_range", "The {field:words} must be from {low} to {high}.", field=field, low=low, high=high
        )
        raise Refusal(ErrorCode.INVALID_INPUT, cause, field)
