"""The work queue: how fast it drains, how soon it wakes, and what draining costs the requests beside it."""

import asyncio
import os
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sqlalchemy import text

from tests.bench.figures import at_least, under, within
from tests.bench.harness import serving
from tests.bench.projects import large_project
from tests.support import plugin
from tests.support.servers import eventually

_FILL = text("""
    INSERT INTO work_queue (task, entity, record_id, params, cost_estimate, priority, created_on)
    SELECT 'nothing', 'task', n, null, 1, 1, now() FROM generate_series(1, :rows) n
""")
# At the lowest cost, so that the load which other benchmarks leave behind does not hold it back.
_NOTE = text("""
    INSERT INTO work_queue (task, record_id, cost_estimate, priority) VALUES ('note', :n, 1, 1) RETURNING created_on
""")
_LEFT = text("SELECT id FROM work_queue ORDER BY id DESC LIMIT 1")


async def run(bench):
    wakes, rows, cycles = bench.sized((50, 100_000, 500), quick=(3, 5_000, 10))
    with TemporaryDirectory() as folder, patch.dict(os.environ, PYTHONPATH=plugin.install(Path(folder))):
        async with bench.database() as database:
            await database.run(plugin.NOTES)
            async with serving(database) as (site, _):
                return [
                    await _waking(database, wakes),
                    await _draining(database, rows),
                    await _beside_requests(site, rows, cycles),
                ]


async def _waking(database, wakes):
    waits = []
    for n in range(wakes):
        await asyncio.sleep(0.05)
        queued = await database.value(_NOTE, n=n)
        await asyncio.sleep(0.05)
        started = await eventually(lambda n=n: database.value(text("SELECT at FROM notes WHERE note = :n"), n=str(n)))
        waits.append((started - queued).total_seconds())
    return under("from insert to start, when idle", median(waits) * 1000, 50, "ms")


async def _drained(database):
    while await database.value(_LEFT):
        await asyncio.sleep(0.05)


async def _draining(database, rows):
    await database.run(_FILL, rows=rows)
    start = time.perf_counter()
    await _drained(database)
    return at_least(f"{rows:,} no-op rows", rows / (time.perf_counter() - start), 100_000, "rows/s")


async def _beside_requests(site, rows, cycles):
    project, client = await large_project(site.database, 10_000), await site.client("mapper")
    lock = "mutation ($p: Int!) { mapRandom(project: $p) { task { number } } }"
    finish = "mutation ($p: Int!, $t: Int!) { finishTask(project: $p, task: $t) { task { state } } }"

    async def cycle():
        start = time.perf_counter()
        task = (await client(lock, p=project))["mapRandom"]["task"]["number"]
        assert (await client(finish, p=project, t=task))["finishTask"]["task"] == {"state": "TO_CHECK"}
        return time.perf_counter() - start

    idle, busy = [await cycle() for _ in range(cycles)], []
    while len(busy) < cycles:
        await site.database.run(_FILL, rows=rows)
        draining = asyncio.create_task(_drained(site.database))
        while not draining.done():
            busy.append(await cycle())
    busy_p99, idle_p99 = (quantiles(laps, n=100)[-1] for laps in (busy, idle))
    return within(f"p99 of lock and finish while {rows:,} rows drain, against idle", busy_p99, idle_p99, 2)
