"""Lock and finish over HTTP with 32 clients: `mapledger serve` beside a bare Strawberry endpoint."""

import asyncio
import re
import time
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import orjson
from sqlalchemy import text

from tests.bench.baselines import bare
from tests.bench.figures import Figure, for_comparison
from tests.bench.harness import Stopwatch, in_turns, program, serving
from tests.bench.projects import large_project

CLIENTS = 32
FACTOR = 1.3

# As short as can be, because `bare` validates them anew for each request.
_LOCK = "mutation ($project: Int!) { mapRandom(project: $project) { task { number } } }"
_FINISH = "mutation ($project: Int!, $task: Int!) { finishTask(project: $project, task: $task) { task { state } } }"
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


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
            task = await call(_LOCK, project=project)
            assert (await call(_FINISH, project=project, task=task["number"]))["state"] == "TO_CHECK"

    # New connections each round, because a server closes those that idle while the other has its turn.
    async with AsyncExitStack() as stack:
        await asyncio.gather(*[work(await stack.enter_async_context(_connection(url, token))) for token in tokens])


@asynccontextmanager
async def _connection(url, token):
    """A function that runs a mutation on one kept-alive connection, and gives the task."""
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    head = (
        f"POST /graphql HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {token}\r\n"
        "Content-Type: application/json\r\nContent-Length: "
    ).encode()

    async def call(query, **variables):
        body = orjson.dumps({"query": query, "variables": variables})
        writer.write(b"%b%d\r\n\r\n%b" % (head, len(body), body))
        length = int(_LENGTH.search(await reader.readuntil(b"\r\n\r\n"))[1])
        answer = orjson.loads(await reader.readexactly(length))
        assert "errors" not in answer, answer
        (payload,) = answer["data"].values()
        assert payload["task"], "the mutation was refused"
        return payload["task"]

    try:
        yield call
    finally:
        writer.close()
