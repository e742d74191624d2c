"""What every screen asks for, in units of the emptiest request."""

import asyncio
import random
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from statistics import median

from sqlalchemy import text

from db.access.rights import Role
from db.organisations.organisations import create_organisation
from db.organisations.team_members import add_team_member
from db.organisations.teams import create_team, set_team_role
from tests.bench.figures import Figure, for_comparison
from tests.bench.harness import in_turns, serving
from tests.bench.plain_http import plain_connection
from tests.bench.projects import ACCEPTED, MAPPED, large_project, work_on
from tests.support.world import new_project, new_users, run_jobs

READERS, WRITERS = 4, 32
TEAMS = 20
"""That each reader is in."""
UNIT = "`{ __typename }`, the unit"

_ACTION = "kind at text by { name }"
_CARD = "number name descriptionHtml createdBy { name } progress { total percentMapped percentDone }"
_ABOUT = "task { number state } project { number name }"
_WORDS = "Trace **all** buildings that the [flood](https://example.org/flood) has reached. "


def _in_project(selection, variables=""):
    return f"query ($project: Int!{variables}) {{ project(number: $project) {{ {selection} }} }}"


_TASK = f"state instructionsHtml lock {{ holder {{ name }} }} history {{ nodes {{ {_ACTION} }} }}"
READS = {
    UNIT: ("{ __typename }", None),
    "a task with its instructions, holder, history and authors": (
        _in_project(f"task(number: $task) {{ {_TASK} }}", ", $task: Int!"),
        2.8,
    ),
    "the same, with instructions that differ for each task": (
        f"query ($tiled: Int!, $task: Int!) {{ project(number: $tiled) {{ task(number: $task) {{ {_TASK} }} }} }}",
        2.8,
    ),
    "the newest 10 actions, with authors and the total": (
        _in_project(f"history(first: 10) {{ totalCount nodes {{ taskNumber {_ACTION} }} }}"),
        2.7,
    ),
    "a project's header": (_in_project(f"bbox {_CARD}"), 3.5),
    "14 projects, with the total": (f"{{ projects(first: 14) {{ totalCount nodes {{ {_CARD} }} }} }}", 10),
    "the unread counts": ("{ viewer { unreadNotifications unreadMessages } }", 1.3),
    "20 tasks with their mappers and checkers": (
        _in_project("tasks(first: 20) { nodes { number state mappedBy { name } checkedBy { name } } }"),
        6,
    ),
    "20 contributors": (
        _in_project("contributors(first: 20) { nodes { user { name } effort { mapped checked } } }"),
        6,
    ),
    "20 members": (_in_project("members(first: 20) { nodes { user { name } role } }"), 6),
    "20 of the viewer's actions with their tasks and projects": (
        "{ viewer { history(first: 20) { nodes { kind at task { number state project { number name } } } } } }",
        6,
    ),
    "20 notifications with their authors, tasks and projects": (
        f"{{ viewer {{ notifications(first: 20) {{ nodes {{ text by {{ name }} {_ABOUT} }} }} }} }}",
        6,
    ),
}
WRITES = {
    "lock and finish": ("state", 2.6),
    "lock and finish, each with 10 actions and their authors": (
        f"state history(first: 10) {{ nodes {{ {_ACTION} }} }}",
        4.5,
    ),
}


async def run(bench):
    projects, tasks, rounds, seconds = bench.sized((200, 40_000, 3, 0.6), quick=(15, 4_000, 1, 0.05))
    async with bench.database() as database, serving(database, None, "--no-jobs") as (site, _):
        clients = [await site.client(f"mapper {n}") for n in range(WRITERS)]
        project, worked = await _fill(database, site, clients[:READERS], projects, tasks)
        work = {name: (READERS, _read(query, project, worked)) for name, (query, _) in READS.items()}
        work |= {name: (WRITERS, _cycle(selection, project)) for name, (selection, _) in WRITES.items()}
        rates = defaultdict(list)
        for lap in range(rounds + 1):
            bench.say(f"round {lap} of {rounds}" if lap else "warming up")
            for name in in_turns(work, lap):
                count, step = work[name]
                rate = await _rate(site.url, clients[:count], step, seconds if lap else seconds / 2)
                rates[name] += [rate] * bool(lap)
    figures = [for_comparison(UNIT, f"{median(rates[UNIT]):,.0f} a second")]
    for name, (_, target) in (READS | WRITES).items():
        if target:
            units = median(rates[UNIT]) / median(rates[name])
            measured = f"{median(rates[name]):,.0f} a second"
            figures.append(Figure(name, measured, f"at most {target} units", f"{units:.1f} units", units <= target))
    return figures


async def _fill(database, site, readers, projects, tasks):
    """The large project, and its tasks that have been mapped and checked. Each reader has had 20 sent back.

    The project before it has placeholders in its instructions.
    """
    for _ in range(projects - 2):
        await new_project(database, 10, 2)
    worked, crew = range(1, tasks // 20), await new_users(database, 20, "crew")
    tiled, project = await large_project(database, len(worked) + 1), await large_project(database, tasks)
    for each in (tiled, project):
        await work_on(database, each, worked, MAPPED, ACCEPTED, crew=crew, batch=7)
    admin = await site.client("admin")
    for reader in readers:
        for _ in range(20):
            number = (await reader.do(f"mapRandom(project: {project})", "task { number }"))["task"]["number"]
            await reader.do(f"finishTask(project: {project}, task: {number})")
        for _ in range(20):
            number = (await admin.do(f"checkRecent(project: {project})", "task { number }"))["task"]["number"]
            await admin.do(f'markBad(project: {project}, task: {number}, text: "Some are missing.")')
    await database.run(
        text("""UPDATE projects SET description = :words || id,
                task_instructions = :words || CASE id WHEN :tiled THEN 'This is tile {x}, {y}.' ELSE '' END"""),
        tiled=tiled,
        words=_WORDS * 5,
    )
    await database.run(
        text("""INSERT INTO members (project_id, user_id, role) SELECT :project, id, 'MAPPER' FROM users
                ON CONFLICT DO NOTHING"""),
        project=project,
    )
    organisation = (await create_organisation(database, admin.user, "Aid")).id
    for number in range(TEAMS):
        team = await create_team(database, admin.user, organisation, f"Team {number}")
        for reader in readers:
            await add_team_member(database, admin.user, team, reader.user.id)
        await set_team_role(database, admin.user, project - number % projects, team, Role.MAPPER)
    await run_jobs(database)
    await database.run(text("VACUUM ANALYZE"))
    return project, worked


def _read(query, project, worked):
    async def step(call):
        assert await call(query, project=project, tiled=project - 1, task=random.choice(worked))

    return step


def _cycle(selection, project):
    lock = f"mutation ($project: Int!) {{ mapRandom(project: $project) {{ task {{ number {selection} }} }} }}"
    finish = (
        "mutation ($project: Int!, $task: Int!) "
        f"{{ finishTask(project: $project, task: $task) {{ task {{ {selection} }} }} }}"
    )

    async def step(call):
        task = (await call(lock, project=project))["task"]
        assert (await call(finish, project=project, task=task["number"]))["task"]["state"] == "TO_CHECK"

    return step


async def _rate(url, clients, step, seconds):
    """Steps a second, with each client taking one after another."""
    steps = 0

    async def work(call):
        nonlocal steps
        while time.perf_counter() < start + seconds:
            await step(call)
            steps += 1

    async with AsyncExitStack() as stack:
        calls = [await stack.enter_async_context(plain_connection(url, client.token)) for client in clients]
        start = time.perf_counter()
        await asyncio.gather(*map(work, calls))
        return steps / (time.perf_counter() - start)
