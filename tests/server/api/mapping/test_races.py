"""32 users at once, over two server processes that share one database."""

import asyncio
from collections import Counter
from itertools import pairwise

import pytest
import pytest_asyncio

from db import Database
from db.admin.verify import verify
from db.mapping.bulk import BulkChange, change_all_tasks
from db.mapping.history import log_position, read_log
from tests.support.servers import Site, http_client, server_process
from tests.support.world import new_project

pytestmark = pytest.mark.asyncio(loop_scope="module")

USERS = 32
TASK = "task { number }"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sites(new_database):
    with new_database() as url, server_process(database_url=url) as one, server_process(database_url=url) as two:
        database = Database(url)
        async with http_client() as http:
            yield [Site(process.url, database, http) for process in (one, two)]
        await database.close()


@pytest_asyncio.fixture(loop_scope="module")
async def crowd(sites, request):
    return [await sites[n % 2].client(f"{request.node.name} {n}") for n in range(USERS)]


async def race(clients, calls):
    """The winners with their tasks, and how many got each refusal."""
    payloads = await asyncio.gather(*(client.attempt(call, TASK) for client, call in zip(clients, calls, strict=True)))
    winners = [(client, p["task"]["number"]) for client, p in zip(clients, payloads, strict=True) if p["task"]]
    return winners, Counter(error["code"] for payload in payloads for error in payload["userErrors"])


async def assert_sound(database, project, length):
    log = await read_log(database, project, 0, await log_position(database, project))
    assert [action.position for action in log] == list(range(1, length + 1))
    assert all(earlier.at <= later.at for earlier, later in pairwise(log))
    assert await verify(database) == []


async def test_exactly_one_wins_a_task_every_round(sites, crowd):
    project = await new_project(sites[0].database)
    for _ in range(6):
        ((winner, _),), refusals = await race(crowd, [f"mapTask(project: {project}, task: 1)"] * USERS)
        assert refusals == {"WRONG_STATE": USERS - 1}
        await winner.do(f"releaseTask(project: {project}, task: 1)")
    await assert_sound(sites[0].database, project, 12)


async def test_one_user_against_themselves_holds_one_lock(sites):
    projects = [await new_project(sites[0].database, USERS) for _ in range(2)]
    clients = [await site.client("hasty") for site in sites] * (USERS // 2)
    calls = [f"mapTask(project: {projects[n // 2 % 2]}, task: {n + 1})" for n in range(USERS)]
    for _ in range(3):
        ((winner, task),), refusals = await race(clients, calls)
        assert refusals == {"ALREADY_HOLDING_LOCK": USERS - 1}
        await winner.do(calls[task - 1].replace("mapTask", "releaseTask"))


async def test_32_picks_get_the_32_available_tasks(sites, crowd):
    database = sites[0].database
    project, admin = await new_project(database, USERS), await sites[0].client("admin")
    for pick in ("mapRandom", "checkRecent"):
        winners, refusals = await race(crowd, [f"{pick}(project: {project})"] * USERS)
        assert (sorted(task for _, task in winners), refusals) == (list(range(1, USERS + 1)), {})
        assert await admin.refusal(f"{pick}(project: {project})") == "NO_TASK_AVAILABLE"
        # This ends the locks and gives nobody credit, so that every task is one for everyone to check.
        await change_all_tasks(database, admin.user, project, BulkChange.MAPPED)
    await assert_sound(database, project, 3 * USERS)


async def test_random_picks_are_scattered(sites, crowd):
    project = await new_project(sites[0].database, 40, 25)
    winners, _ = await race(crowd, [f"mapRandom(project: {project})"] * USERS)
    numbers = {task for _, task in winners}
    assert len(numbers) == USERS
    # Fair picks miss half of the ten bands less than once in ten million runs.
    assert len({(number - 1) // 100 for number in numbers}) > 5
    assert sum(number + 1 in numbers for number in numbers) < 12
