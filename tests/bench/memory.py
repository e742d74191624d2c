"""The resident memory of an idle server process."""

import asyncio

from tests.bench.figures import under
from tests.bench.harness import serving
from tests.support.world import ZOOM, grid_area

IDLE_SECONDS = 2
LIMIT_MB = 150

CREATE = "mutation ($input: ProjectInput!) { createProject(input: $input) { project { number } } }"


async def run(bench):
    cycles = bench.sized(100, quick=5)
    async with bench.database() as database, serving(database) as (site, process):
        started = await _idle(process, "idle after its start")
        admin = await site.client("admin")
        given = {"name": "Flood", "area": {"geojson": grid_area(100, 100)}, "zoom": ZOOM}
        project = (await admin(CREATE, input=given))["createProject"]["project"]["number"]
        for _ in range(cycles):
            task = (await admin.do(f"mapRandom(project: {project})", "task { number }"))["task"]["number"]
            await admin.do(f"finishTask(project: {project}, task: {task})")
        return [started, await _idle(process, f"idle after creating 10,000 tasks and mapping {cycles}")]


async def _idle(process, when):
    await asyncio.sleep(IDLE_SECONDS)
    return under(when, process.memory_info().rss / 1e6, LIMIT_MB, "MB")
