"""How long a simple read waits while another client makes the heaviest requests that the limits allow."""

import asyncio
import sys
import time
from dataclasses import dataclass

from sqlalchemy import text

from db.mapping.workflow import comment
from tests.bench import timed_server
from tests.bench.figures import for_comparison, under
from tests.bench.harness import serving
from tests.bench.heaviest import heaviest_requests
from tests.bench.projects import MAPPED, work_on
from tests.support.full_site import set_scene
from tests.support.locations import load
from tests.support.world import grid_area, new_project, run_jobs

LIMIT_MS = 150
_LISTED = 5
_COLUMNS = 100
_SIMPLE_READ = "{ project(number: 1) { name progress { done } } }"
_PROSE = "Trace **every** building, and see [the guide](https://example.org/guide) or `building=yes`.\n\n"


@dataclass(frozen=True)
class Trial:
    name: str
    wait: float
    longest_round: float


async def run(bench):
    tasks = bench.sized(40_000, quick=400)
    program = (sys.executable, "-m", timed_server.__name__)
    async with bench.database() as database, serving(database, program=program) as (site, _):
        admin = (await set_scene(site)).clients["admin"]
        bench.say("making the large project")
        project = await _large_project(site, admin, tasks, bench.sized(1_000, quick=10))
        prober = await site.client("prober")
        bench.say("searching the schema")
        requests = await heaviest_requests(admin, project)
        chosen = list(requests.items())[:: bench.sized(1, quick=25)]
        # A request is given up after a while, so work that went on without its client would show in the next.
        trials = [await _trial(name, prober, admin.post(query), 0.3) for name, query in chosen]
        bench.say("trying the worst again, for longer")
        suspects = {trial.name for key in ("wait", "longest_round") for trial in _worst(trials, key)}
        trials = [trial for trial in trials if trial.name not in suspects]
        for name in suspects:
            trials.append(await _trial(name, prober, admin.post(requests[name]), bench.sized(5, quick=0.3)))
        bulk = await _trial("a bulk change", prober, await _bulk_change_among_readers(site, admin, project), 120)
    return [
        *(under(f"a read beside {t.name}", t.wait * 1000, LIMIT_MS, "ms") for t in [*_worst(trials, "wait"), bulk]),
        *(
            for_comparison(f"the loop's longest round in {trial.name}", f"{trial.longest_round * 1000:.1f} ms of CPU")
            for trial in _worst(trials, "longest_round")
        ),
        for_comparison("fields tried", f"{len(chosen)} of {len(requests)}"),
    ]


def _worst(trials, key):
    return sorted(trials, key=lambda trial: -getattr(trial, key))[:_LISTED]


async def _trial(name, prober, heavy, seconds):
    async def longest_round():
        return (await prober.http.get(f"{prober.url}/longest-round")).json()

    await longest_round()
    working, waits = asyncio.create_task(asyncio.wait_for(heavy, seconds)), []
    while not working.done():
        start = time.perf_counter()
        await prober(_SIMPLE_READ)
        waits.append(time.perf_counter() - start)
        await asyncio.wait([working], timeout=0.005)
    if not isinstance(working.exception(), TimeoutError):
        working.result()
    return Trial(name, max(waits), await longest_round())


async def _large_project(site, admin, tasks, comments):
    """Its texts are as long as they may be, and two of its 100 locations cover all of it."""
    database, rows = site.database, tasks // _COLUMNS
    long = _PROSE * 1_000
    project = await new_project(database, _COLUMNS, rows)
    await database.run(
        text("UPDATE projects SET description = :a, instructions = :b, task_instructions = :c WHERE id = :project"),
        a=long[:50_000],
        b=long[1:50_001],
        c="{x} {y} " + long[:4_990],
        project=project,
    )
    await work_on(database, project, range(1, tasks // 2), MAPPED)
    for number in range(1, comments + 1):
        await comment(database, admin.user, project, number, f"{number} {long}"[:5_000])
    await load(database, *(grid_area(_COLUMNS, rows if n < 2 else max(1, rows // 100)) for n in range(100)))
    await run_jobs(database)
    return project


async def _bulk_change_among_readers(site, admin, project):
    members = [await site.client(f"reader {n}") for n in range(12)]
    for member in members:
        await admin.do(f'addMember(project: {project}, user: "{member.id}", role: MAPPER)')
    forum = (await admin.do(f'createForum(project: {project}, title: "Large")', "forum { id }"))["forum"]["id"]
    topic = (await admin.do(f'createTopic(forum: "{forum}", title: "Large")', "topic { id }"))["topic"]["id"]

    async def read_topic(member, change):
        while not change.done():
            await member.do(f'markTopicRead(topic: "{topic}")')
            await asyncio.wait([change], timeout=0.1)

    async def all_at_once():
        change = asyncio.create_task(admin.do(f"changeAllTasks(project: {project}, change: MAPPED)"))
        await asyncio.gather(change, *(read_topic(member, change) for member in members))

    return all_at_once()
