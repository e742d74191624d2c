"""A manager's changes to all of 100,000 tasks."""

import db
from db.mapping.bulk import BulkChange, change_all_tasks, revert_user
from tests.bench.figures import under
from tests.bench.harness import Stopwatch
from tests.bench.projects import MAPPED, large_project, work_on

TASKS = 100_000
LIMIT_SECONDS = 20


async def run(bench):
    async with bench.database() as database:
        project, watch = await large_project(database, TASKS), Stopwatch()
        admin, vandal = [await db.ensure_user(database, name) for name in ("admin", "vandal")]
        await work_on(database, project, range(1, TASKS + 1), MAPPED, crew=[vandal])
        assert await watch.time("revert a user", revert_user(database, admin, project, vandal.id)) == TASKS
        for change in (BulkChange.MAPPED, BulkChange.GOOD, BulkChange.RESET):
            bench.say(change)
            assert await watch.time(f"all {change}", change_all_tasks(database, admin, project, change)) == TASKS
    return [under(f"{name}, {TASKS:,} tasks", watch.median(name), LIMIT_SECONDS, "s") for name in watch.laps]
