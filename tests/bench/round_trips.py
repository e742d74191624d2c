"""Database round trips for one request over HTTP, from the token's look-up to the signal after the answer."""

from collections import defaultdict
from uuid import uuid4

from tests.bench.figures import at_most
from tests.bench.harness import serving
from tests.bench.projects import large_project
from tests.bench.relay import counting_relay

WARM_UP = 10
LIMIT = 4
SELECTION = "task { number state } action { position }"


async def run(bench):
    async with (
        bench.database() as database,
        counting_relay(database.url) as relay,
        serving(database, relay.url, "--no-jobs") as (site, _),
    ):
        project = await large_project(database, 1_000)
        mapper, checker = await site.client("mapper"), await site.client("checker")
        counts = defaultdict(list)

        async def call(client, mutation, task=None):
            on_task = f", task: {task}" if task else ""
            before = relay.round_trips
            payload = await client.do(f'{mutation}(project: {project}, key: "{uuid4()}"{on_task})', SELECTION)
            counts[mutation].append(relay.round_trips - before)
            assert counts[mutation][-1], "the server went round the relay"
            return payload["task"]["number"]

        for number in range(WARM_UP + bench.sized(50, quick=2)):
            if number == WARM_UP:
                counts.clear()
            task = await call(mapper, "mapRandom")
            await call(mapper, "finishTask", task)
            await call(checker, "checkRecent")
            await call(checker, "markBad", task)
            await call(mapper, "mapTask", task)
            await call(mapper, "releaseTask", task)
    return [
        at_most(mutation, max(counts[mutation]), LIMIT)
        for mutation in ("mapRandom", "mapTask", "finishTask", "checkRecent")
    ]
