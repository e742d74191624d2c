"""10,000 signed-in subscribers with the same selection on one project, at 10 actions a second."""

import asyncio
import secrets
import time

import orjson
from sqlalchemy import text

from db import ensure_user, finish, map_random
from db.accounts.tokens import digest
from tests.bench import audience
from tests.bench.figures import Figure, under
from tests.bench.harness import program, serving
from tests.bench.projects import large_project

RATE = 10
LIMIT_MS, LIMIT_MICROSECONDS, LIMIT_MB = 400, 60, 700

_SIGN_IN = text("""
    WITH given AS (
        SELECT digest, 'watcher ' || n AS name FROM unnest(CAST(:digests AS bytea[])) WITH ORDINALITY d (digest, n)
    ), crowd AS (INSERT INTO users (name) SELECT name FROM given RETURNING id, name)
    INSERT INTO tokens (user_id, digest, label) SELECT id, digest, 'benchmark' FROM crowd JOIN given USING (name)
""")


async def run(bench):
    sockets, seconds = bench.sized((10_000, 20), quick=(200, 2))
    actions, tokens = seconds * RATE, [secrets.token_urlsafe() for _ in range(sockets)]
    async with bench.database() as database, serving(database) as (site, server), program(audience) as client:
        project, mapper = await large_project(database, 1_000), await ensure_user(database, "mapper")
        await database.run(_SIGN_IN, digests=[digest(token) for token in tokens])
        # A subscriber that has received these two is known to be listening.
        await _act(database, mapper, project, 2)
        resident = []
        sampling = asyncio.create_task(_sample(server, resident))
        bench.say(f"opening {sockets:,} sockets")
        orders = {"url": site.url, "project": project, "tokens": tokens, "first": 2, "last": 2 + actions}
        client.stdin.write(orjson.dumps(orders) + b"\n")
        assert await client.stdout.readline() == b"ready\n"
        bench.say(f"acting for {seconds} s")
        cpu, start = _cpu(server), time.monotonic()
        await _act(database, mapper, project, actions)
        rate = actions / (time.monotonic() - start)
        client.stdin.write(b"\n")
        arrived = orjson.loads(await client.stdout.readline())
        cpu = _cpu(server) - cpu
        sampling.cancel()
    complete, frames = arrived["complete"], arrived["frames"]
    work = f"subscribers that got all {actions} actions in order, at {rate:.1f} a second"
    return [
        Figure(work, f"{complete:,}", f"all {sockets:,}", "", complete == sockets),
        under("p99 from commit to client", arrived["p99"] * 1000, LIMIT_MS, "ms"),
        under(f"server CPU per frame, of {frames:,}", cpu / frames * 1e6, LIMIT_MICROSECONDS, "µs"),
        under("the server's peak resident memory", max(resident) / 1e6, LIMIT_MB, "MB"),
    ]


async def _act(database, mapper, project, actions):
    start = time.monotonic()
    for count in range(1, actions + 1):
        if count % 2:
            task = (await map_random(database, mapper, project)).task.number
        else:
            await finish(database, mapper, project, task)
        await asyncio.sleep(start + count / RATE - time.monotonic())


async def _sample(server, resident):
    while True:
        resident.append(server.memory_info().rss)
        await asyncio.sleep(0.05)


def _cpu(server):
    times = server.cpu_times()
    return times.user + times.system
