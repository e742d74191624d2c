"""The demo: a project over Beira, Mozambique, and simulated mappers who keep working on it."""

import asyncio
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from db.accounts.tokens import issue_token
from db.accounts.users import User, ensure_user
from db.engine import Database
from db.errors import DatabaseUnavailable, Refusal
from db.mapping import workflow
from db.mapping.bulk import BulkChange, change_all_tasks
from db.mapping.model import TaskState
from db.mapping.snapshots import get_progress
from db.mapping.tasks import get_locks
from db.projects.create import create_project
from db.projects.projects import list_projects

_NAME = "Beira after the flood (demo)"
_OUTLINE = [
    [34.832, -19.846], [34.862, -19.856], [34.896, -19.848], [34.924, -19.818], [34.918, -19.772],
    [34.884, -19.738], [34.846, -19.742], [34.822, -19.776], [34.834, -19.812], [34.832, -19.846],
]  # fmt: skip
_MAPPERS, _CHECKERS = 8, 4
_REASONS = ["Buildings along the river are missing.", "Please square the corners.", "A road is drawn twice."]

# The shares that real campaigns show.
_UNFINISHED, _BAD = 0.43, 0.05


def welcome(address: str, token: str) -> str:
    return f"""
Simulated mappers are at work on project 1. Open {address}/graphql to explore.

Token (admin): {token}

A first query:
  curl {address}/graphql -H 'Authorization: Bearer {token}' -H 'Content-Type: application/json' \\
    -d '{{"query": "{{ project(number: 1) {{ name progress {{ total percentMapped percentDone }} }} }}"}}'
"""


@contextmanager
def running_demo(url: str) -> Iterator[str]:
    """Gives an admin's token. The simulated mappers work in a thread until the block ends."""
    db = Database(url, pool_size=2)
    with asyncio.Runner() as runner:
        admin, project = runner.run(_prepare(db))
        token = runner.run(issue_token(db, admin, "Printed by the demo"))
        loop = runner.get_loop()
        work = loop.create_task(_simulate(db, admin, project))
        thread = threading.Thread(target=loop.run_until_complete, args=[asyncio.wait([work])], name="demo")
        thread.start()
        try:
            yield token
        finally:
            loop.call_soon_threadsafe(work.cancel)
            thread.join()
            runner.run(db.close())


async def _prepare(db: Database) -> tuple[User, int]:
    admin = await ensure_user(db, "Demo manager", admin=True)
    for project in await list_projects(admin.id, _NAME).first(db, 1):
        return admin, project.id
    area = {"type": "Polygon", "coordinates": [_OUTLINE]}
    description = "Map buildings and roads. The mappers here are simulated, and nothing reaches OpenStreetMap."
    return admin, (await create_project(db, admin, _NAME, area, description=description, zoom=16)).id


async def _simulate(db: Database, admin: User, project: int) -> None:
    mappers = [await ensure_user(db, f"Simulated mapper {n + 1}") for n in range(_MAPPERS)]
    checkers = [await ensure_user(db, f"Simulated checker {n + 1}") for n in range(_CHECKERS)]
    while True:
        user = random.choice(mappers + checkers)
        # Real people may have taken the task, or closed the project.
        with suppress(Refusal, DatabaseUnavailable):
            progress = (await get_progress(db, [project])).get(project)
            if progress and not progress.to_map and not progress.to_check:
                await change_all_tasks(db, admin, project, BulkChange.RESET)
            await _take_step(db, user, project, checks=user in checkers)
        await asyncio.sleep(random.uniform(0.1, 0.4))


async def _take_step(db: Database, user: User, project: int, *, checks: bool) -> None:
    locks = await get_locks(db, user.id)
    if not locks:
        await (workflow.check_recent if checks else workflow.map_random)(db, user, project)
    elif locks[0].state is TaskState.LOCKED_FOR_MAPPING:
        end = workflow.release if random.random() < _UNFINISHED else workflow.finish
        await end(db, user, project, locks[0].number)
    elif random.random() < _BAD:
        await workflow.bad(db, user, project, locks[0].number, random.choice(_REASONS))
    else:
        await workflow.good(db, user, project, locks[0].number)
