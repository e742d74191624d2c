"""Scheduled modules and the work queue, for admins."""

from datetime import UTC, datetime

import strawberry

from db.accounts.users import require_admin
from db.work import oversight, slots
from jobs.runner import Jobs as Runner
from server.api import ids
from server.api.context import Info
from server.api.declare import copied, doc, field, input_type, object_type, priced
from server.api.paging import Connection, connection
from server.api.payloads import Payload, mutation
from server.api.scalars import JSON


@object_type
class QueueDepth:
    """The rows of one task in the work queue."""

    task: str = doc("The task's name.")
    waiting: int = doc("Not tried yet.")
    running: int = doc("Claimed by a worker.")
    retrying: int = doc("Failed, and to be tried again.")
    failed: int = doc("Failed for good. They stay until they are retried or discarded.")
    oldest_seconds: float | None = doc("The age of the oldest row that has not failed for good.")


@object_type
class QueuedWork:
    """A row of the work queue."""

    id: strawberry.ID = doc("For `retryWork` and `discardWork`.")
    task: str = doc("The task's name.")
    entity: str | None = doc("The kind of record that it is about.")
    record_id: str | None = doc("The record's id in its table. Text, because it may exceed Int.")
    params: JSON | None = doc("What else the task needs.")
    cost_estimate: int = doc("1 to 100.")
    priority: int = doc("1 is high, 3 is low.")
    created_on: datetime = doc("When it was queued.")
    attempts: int = doc("How often it has been claimed.")
    error: str | None = doc("Why its last attempt failed.")
    failed: bool = doc("Whether it has used up its attempts.")

    @classmethod
    def of(cls, record: oversight.QueuedWork) -> "QueuedWork":
        return copied(cls, record, id=ids.encode("Work", record.id))


@object_type
class ModuleRun:
    """One run of a scheduled module."""

    started_at: datetime = doc("When it began.")
    seconds: float = doc("How long it took.")
    count: int = doc("How many things it handled.")
    error: str | None = doc("Null unless it failed.")


@object_type
class ScheduledModule:
    """A function that runs on a schedule."""

    name: str = doc("For `runJobs`.")
    schedule: str = doc("An interval, a cron line or `off`.")
    next_run_at: datetime | None = doc("Null while it is off.")

    @field
    async def runs(
        self, info: Info, failed_only: bool = False, first: int = 10, after: str | None = None
    ) -> Connection[ModuleRun]:
        """Newest first. Old ones are pruned."""
        listing = slots.list_runs
        return await connection(info, lambda run: copied(ModuleRun, run), first, after, listing, self.name, failed_only)


@object_type
class Jobs:
    """The work that happens outside requests."""

    @priced(cost=1_000, items=20)
    async def queue(self, info: Info) -> list[QueueDepth]:
        """One entry for each task that has rows."""
        return [copied(QueueDepth, depth) for depth in await oversight.queue_depths(info.context.db)]

    @field
    async def work(
        self, info: Info, errors_only: bool = False, first: int = 50, after: str | None = None
    ) -> Connection[QueuedWork]:
        """The queue's rows, oldest first."""
        return await connection(info, QueuedWork.of, first, after, oversight.list_work, errors_only)

    @priced(items=20)
    def modules(self, info: Info) -> list[ScheduledModule]:
        """With their schedules as this server process has them."""
        jobs, now = info.context.services.jobs, datetime.now(UTC)
        return [
            ScheduledModule(
                name=name,
                schedule=jobs.schedule_text(name),
                next_run_at=jobs.schedules[name].after(now) if name in jobs.schedules else None,
            )
            for name in jobs.registry.modules
        ]

    @field
    def queue_tasks(self, info: Info) -> list[str]:
        """The names that `queueWork` takes."""
        return sorted(info.context.services.jobs.registry.tasks)


@object_type
class JobStep:
    """What running one module, or the queue, came to."""

    name: str = doc("A module's name, or `work_queue`.")
    count: int = doc("How many things it handled.")
    seconds: float = doc("How long it took.")
    error: str | None = doc("Null unless it, or a row of the queue, failed.")


@object_type
class RunJobsPayload(Payload):
    """The result of running jobs."""

    steps: list[JobStep] = doc("In the order in which they ran.", default_factory=list)


@object_type
class WorkPayload(Payload):
    """The result of a change to the queue."""

    count: int = doc("How many rows it concerned.", default=0)


@input_type
class WorkInput:
    """A row for the work queue."""

    task: str = doc("One of `jobs { queueTasks }`.")
    entity: str | None = doc("Such as `project`, `task`, `user` or `location`.", default=None)
    record_id: strawberry.ID | None = doc("The record's id in its table, or its id in this API.", default=None)
    params: JSON | None = doc("What else the task needs.", default=None)
    cost_estimate: int = doc("1 to 100.", default=50)
    priority: int = doc("1 is high, 3 is low.", default=2)


def _runner(info: Info) -> Runner:
    require_admin(info.context.user)
    return info.context.services.jobs


def _rows(given: list[strawberry.ID] | None) -> list[int] | None:
    return None if given is None else [ids.number_of(id, "Work", "ids", bits=63) for id in given]


@object_type
class JobQueries:
    @field
    def jobs(self, info: Info) -> Jobs:
        """Admins only."""
        _runner(info)
        return Jobs()


@object_type
class JobMutations:
    @mutation
    async def run_jobs(
        self,
        info: Info,
        tasks: list[str] | None = None,
        max_priority: int = 3,
        min_priority: int = 1,
        max_cost: int = 100,
    ) -> RunJobsPayload:
        """
        Admins only. Runs `work_queue`, `all_modules` or named modules now, whatever the load, and answers when that
        work is done. By default it runs all of them.
        """
        steps = await _runner(info).run_now(tasks, max_priority, min_priority, max_cost)
        return RunJobsPayload(steps=[copied(JobStep, step) for step in steps])

    @mutation
    async def queue_work(self, info: Info, input: WorkInput) -> WorkPayload:
        """Admins only."""
        jobs = _runner(info)
        record = None if input.record_id is None else ids.row_id(input.record_id, input.entity or "")
        await jobs.queue(input.task, input.entity, record, input.params, input.cost_estimate, input.priority)
        return WorkPayload(count=1)

    @mutation
    async def retry_work(self, info: Info, ids: list[strawberry.ID] | None = None) -> WorkPayload:
        """Admins only. Runs rows that have an error again, with all their attempts. By default, all such rows."""
        _runner(info)
        return WorkPayload(count=await oversight.retry_work(info.context.db, _rows(ids)))

    @mutation
    async def discard_work(self, info: Info, ids: list[strawberry.ID] | None = None) -> WorkPayload:
        """Admins only. Removes rows that are not running. By default, all that have failed for good."""
        _runner(info)
        return WorkPayload(count=await oversight.discard_work(info.context.db, _rows(ids)))
