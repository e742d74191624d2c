"""Running jobs now, and changing the queue."""

import strawberry

from db.work import oversight
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import copied, doc, input_type, object_type
from server.api.core.payloads import Payload, mutation
from server.api.core.scalars import JSON
from server.api.jobs.types import runner_for_admin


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


def _rows(given: list[strawberry.ID] | None) -> list[int] | None:
    return None if given is None else [ids.number_of(id, "Work", "ids", bits=63) for id in given]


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
        steps = await runner_for_admin(info).run_now(tasks, max_priority, min_priority, max_cost)
        return RunJobsPayload(steps=[copied(JobStep, step) for step in steps])

    @mutation
    async def queue_work(self, info: Info, input: WorkInput) -> WorkPayload:
        """Admins only."""
        jobs = runner_for_admin(info)
        record = None if input.record_id is None else ids.row_id(input.record_id, input.entity or "")
        await jobs.queue(input.task, input.entity, record, input.params, input.cost_estimate, input.priority)
        return WorkPayload(count=1)

    @mutation
    async def retry_work(self, info: Info, ids: list[strawberry.ID] | None = None) -> WorkPayload:
        """Admins only. Runs rows that have an error again, with all their attempts. By default, all such rows."""
        runner_for_admin(info)
        return WorkPayload(count=await oversight.retry_work(info.context.db, _rows(ids)))

    @mutation
    async def discard_work(self, info: Info, ids: list[strawberry.ID] | None = None) -> WorkPayload:
        """Admins only. Removes rows that are not running. By default, all that have failed for good."""
        runner_for_admin(info)
        return WorkPayload(count=await oversight.discard_work(info.context.db, _rows(ids)))
