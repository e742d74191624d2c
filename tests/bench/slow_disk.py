"""Mappers in different projects, on a disk that takes long to flush."""

import asyncio
import time

from psycopg.conninfo import make_conninfo
from sqlalchemy import text

import db
from tests.bench.figures import at_least, for_comparison
from tests.bench.projects import large_project
from tests.support.world import new_users

MAPPERS = 5
FLUSH_MS = 50
LEAST_RATE = 40
WORK = f"{MAPPERS} mappers in {MAPPERS} projects, with a flush of {FLUSH_MS} ms"


async def run(bench):
    cycles = bench.sized(30, quick=2)
    async with bench.database() as database:
        if await database.value(text("SHOW fsync")) == "off":
            return [for_comparison(WORK, "not measured, because fsync is off")]
        projects = [await large_project(database, 100) for _ in range(MAPPERS)]
        mappers = await new_users(database, MAPPERS)
        slow = db.Database(make_conninfo(database.url, options=f"-c commit_delay={FLUSH_MS}000 -c commit_siblings=0"))

        async def work(mapper, project, count):
            for _ in range(count):
                await db.finish(slow, mapper, project, (await db.map_random(slow, mapper, project)).task.number)

        async def seconds(count):
            start = time.perf_counter()
            await asyncio.gather(*(work(*pair, count) for pair in zip(mappers, projects, strict=True)))
            return time.perf_counter() - start

        try:
            await seconds(2)
            elapsed = await seconds(cycles)
        finally:
            await slow.close()
    assert elapsed > cycles * FLUSH_MS / 1000, "the commits did not wait"
    return [at_least(WORK, 2 * cycles * MAPPERS / elapsed, LEAST_RATE, "actions/s")]
