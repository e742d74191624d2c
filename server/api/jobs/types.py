"""Scheduled modules and the work queue, for admins."""

from datetime import UTC, datetime

import strawberry

from db.accounts.users import require_admin
from db.work import oversight, slots
from jobs.runner import Jobs as Runner
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import copied, doc, field, object_type, priced
from server.api.core.paging import Connection, connection, empty_connection
from server.api.core.scalars import JSON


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

    shown: strawberry.Private[bool]

    @priced(cost=1_000, items=20)
    async def queue(self, info: Info) -> list[QueueDepth]:
        """One entry for each task that has rows."""
        depths = await info.context.read(oversight.queue_depths) if self.shown else []
        return [copied(QueueDepth, depth) for depth in depths]

    @field
    async def work(
        self, info: Info, errors_only: bool = False, first: int = 50, after: str | None = None
    ) -> Connection[QueuedWork]:
        """The queue's rows, oldest first."""
        if not self.shown:
            return empty_connection()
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
            if self.shown
        ]

    @field
    def queue_tasks(self, info: Info) -> list[str]:
        """The names that `queueWork` takes."""
        return sorted(info.context.services.jobs.registry.tasks) if self.shown else []


def runner_for_admin(info: Info) -> Runner:
    require_admin(info.context.user)
    return info.context.services.jobs
