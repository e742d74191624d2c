import asyncio

import pytest
from sqlalchemy import text

from db import Refusal, check_recent, ensure_user, finish, map_random, release, unmappable
from db.discovery.finding import find_projects
from db.licences.licences import create_licence
from db.projects.edit import update_project
from tests.support.world import new_project, new_users

OVERDUE = text("SELECT count(*) FROM task_heads WHERE expires_at <= now()")


@pytest.mark.parametrize(
    ("switch", "pick", "expected"),
    [
        ("can_map", map_random, {"free", "mapping lock ran out"}),
        ("can_check", check_recent, {"mapped", "unmappable", "self-checking", "checking lock ran out"}),
    ],
)
async def test_the_filters_agree_with_the_picks(database, switch, pick, expected):
    db, admin = database, await ensure_user(database, "admin", admin=True)
    ann, bob, *holders = await new_users(db, 8)
    names = {}

    async def project(name, mapper=None, outcome=finish, **settings):
        number = await new_project(db, 1, name=name)
        names[number] = name
        if mapper:
            await outcome(db, mapper, number, (await map_random(db, mapper, number)).task.number)
        await update_project(db, admin, number, settings)
        return number

    await project("free")
    await project("mapped", bob)
    await project("unmappable", bob, unmappable)
    await project("own work", ann)
    await project("self-checking", ann, allow_self_checking=True)
    await project("only mappers", restrict_mapping=True)
    await project("only checkers", bob, restrict_checking=True)
    await project("too hard to map", map_level="ADVANCED")
    await project("too hard to check", bob, check_level="ADVANCED")
    await project("licensed", licence_id=(await create_licence(db, admin, "Terms", "Trace only.")).id)
    await project("private", private=True)
    await project("archived", status="ARCHIVED")
    await project("archived and mapped", bob, status="ARCHIVED")
    names[mixed := await new_project(db, 4, name="some of each")] = "some of each"
    for mapper in (ann, bob):
        await finish(db, mapper, mixed, (await map_random(db, mapper, mixed)).task.number)
    await map_random(db, holders.pop(), mixed)
    await map_random(db, holders.pop(), await project("being mapped"))
    await check_recent(db, holders.pop(), await project("being checked", bob))
    await map_random(db, holders.pop(), await project("mapping lock ran out", lock_seconds=1))
    await check_recent(db, holders.pop(), await project("checking lock ran out", bob, lock_seconds=1))
    await check_recent(db, holders.pop(), await project("lock on own work ran out", ann, lock_seconds=1))
    async with asyncio.timeout(20):
        while await db.value(OVERDUE) < 3:
            await asyncio.sleep(0.05)

    listed = {each.name for each in await find_projects(ann.id, **{switch: True}).first(db, 100)}
    picked = set()
    for number, name in names.items():
        try:
            task = (await pick(db, ann, number)).task.number
        except Refusal:
            continue
        picked.add(name)
        await release(db, ann, number, task)
    assert listed == picked == {"some of each", *expected}
