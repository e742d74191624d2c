"""Lock and finish over HTTP with 32 clients: `mapledger serve` beside a bare Strawberry endpoint."""

import asyncio
import time
from contextlib import AsyncExitStack

from sqlalchemy import text

from tests.bench.baselines import bare
from tests.bench.figures import Figure, for_comparison
from tests.bench.harness import Stopwatch, in_turns, program, serving
from tests.bench.plain_http import plain_connection
from tests.bench.projects import large_project

CLIENTS = 32
FACTOR = 1.3

# As short as can be, because `bare` validates them anew for each request.
_LOCK = "mutation ($project: Int!) { mapRandom(project: $project) { task { number } } }"
_FINISH = "mutation ($project: Int!, $task: Int!) { finishTask(project: $project, task: $task) { task { state } } }"


async def run(bench):
    rounds, cycles = bench.sized((5, 600), quick=(3, 128))
    async with (
        bench.database() as database,
        serving(database) as (site, _),
        program(bare, database.url) as baseline,
        program(bare, database.url, "cached") as tuned,
    ):
        await bare.install(database)
        project = await large_project(database, bare.TASKS)
        tokens = [(await site.client(f"mapper {n}")).token for n in range(CLIENTS)]
        urls = {"ours": site.url}
        for name, process in (("bare", baseline), ("cached", tuned)):
            urls[name] = (await process.stdout.readline()).decode().strip()
        for url in urls.values():
            await _load(url, tokens, project, cycles // 2)
        watch, own_cpu = Stopwatch(), time.process_time()
        for lap in range(rounds):
            bench.say(f"round {lap + 1} of {rounds}")
            for name in in_turns(urls, lap):
                await watch.time(name, _load(urls[name], tokens, project, cycles))
        own_cpu = time.process_time() - own_cpu
        for table, servers in (("actions", 1), ("bare.actions", 2)):
            assert await database.value(text(f"SELECT count(*) FROM {table}")) == servers * 2 * (
                rounds * cycles + cycles // 2
            )
    ours, theirs, cached = (cycles / watch.median(name) for name in urls)
    return [
        Figure(
            f"lock and finish, {CLIENTS} clients",
            f"{ours:,.0f} cycles/s",
            f"at least {FACTOR}x",
            f"{ours / theirs:.2f}x",
            ours >= FACTOR * theirs,
            f"bare {theirs:,.0f} cycles/s",
        ),
        for_comparison("bare with its parsing and validation cached", f"{cached:,.0f} cycles/s"),
        for_comparison("the load generator's CPU", f"{own_cpu / sum(map(sum, watch.laps.values())):.0%} of a core"),
    ]


async def _load(url, tokens, project, cycles):
    left = iter(range(cycles))

    async def work(call):
        for _ in left:
            task = (await call(_LOCK, project=project))["task"]
            assert (await call(_FINISH, project=project, task=task["number"]))["task"]["state"] == "TO_CHECK"

    # New connections each round, because a server closes those that idle while the other has its turn.
    async with AsyncExitStack() as stack:
        await asyncio.gather(*[work(await stack.enter_async_context(plain_connection(url, token))) for token in tokens])
