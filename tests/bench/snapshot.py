"""Every task's state over HTTP, for 10,000 tasks."""

import random

from tests.bench.figures import under
from tests.bench.harness import Stopwatch, serving
from tests.bench.projects import ACCEPTED, MAPPED, large_project, stop_autovacuum, work_on

TASKS = 10_000
LIMIT_MS = 15

QUERY = "query ($project: Int!) { project(number: $project) { taskStates { packed } } }"


async def run(bench):
    async with bench.database() as database, serving(database) as (site, _):
        await stop_autovacuum(database)
        project = await large_project(database, TASKS)
        mapped = random.Random(1).sample(range(1, TASKS + 1), TASKS * 2 // 3)
        await work_on(database, project, mapped, MAPPED)
        await work_on(database, project, mapped[::2], ACCEPTED)
        client, watch = await site.client("reader"), Stopwatch()
        for _ in range(bench.sized(200, quick=5)):
            packed = (await watch.time("packed", client(QUERY, project=project)))["project"]["taskStates"]["packed"]
            assert len(packed) == TASKS and packed.count("0") == TASKS - len(mapped)
    return [under(f"taskStates {{ packed }}, {TASKS:,} tasks", watch.median("packed") * 1000, LIMIT_MS, "ms")]
