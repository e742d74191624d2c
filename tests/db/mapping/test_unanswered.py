"""Callers whose shared statement loses its connection get their answer, and nothing is appended twice."""

import asyncio
from dataclasses import replace

import pytest
from sqlalchemy import text

import db
from db.admin.verify import verify
from tests.support.databases import blocked
from tests.support.losses import end_blocked, over_a_wire
from tests.support.scene import mapped, new_scene

HOLD_APPENDS = text("SELECT FROM project_totals FOR UPDATE")


@pytest.mark.parametrize("hold", [text("LOCK retry_keys"), HOLD_APPENDS], ids=["during the read", "during the append"])
async def test_gathered_callers_do_not_notice_that_their_backend_was_terminated(database, hold):
    scene = await new_scene(database, 12)
    users = [await db.ensure_user(database, f"mapper {number}") for number in range(12)]
    async with database.transaction() as holder:
        await holder.run(hold)
        calls = asyncio.gather(
            *(db.map_random(database, user, scene.project, key="once" if user.id % 2 else None) for user in users)
        )
        await end_blocked(database)
    assert [change.action.by for change in await calls] == [user.id for user in users]
    assert sorted(action.by for action in await scene.log()) == [user.id for user in users]
    assert await verify(database) == []


@pytest.mark.parametrize("key", [None, "once"])
@pytest.mark.parametrize(
    ("history", "call", "added"),
    [
        ("", "ann MAP_RANDOM", "MAP"),
        ("ann MAP", "ann FINISH", "FINISH"),
        ("ann MAP", "ann SPLIT", "SPLIT"),
        ("ann COMMENT", "ann COMMENT", "COMMENT"),
        (mapped(1, 2), "cy CHECK 2 1", "CHECK CHECK"),
    ],
)
async def test_an_append_that_goes_on_after_its_connection_is_cut_happens_once(database, history, call, added, key):
    scene = await new_scene(database)
    await scene.play(history)
    before = len(await scene.log())
    async with over_a_wire(database.url) as (remote, wire):
        async with database.transaction() as holder:
            await holder.run(HOLD_APPENDS)
            answer = asyncio.create_task(replace(scene, database=remote).play(call, key=key))
            await blocked(database)
            wire.cut()
            # The caller now waits for the outcome of the statement that it lost.
            await blocked(database, 2)
        result = await answer
    appended = await scene.log(before)
    assert " ".join(action.kind for action in appended) == added
    if added == "SPLIT":
        assert [piece.number for piece in result] == [5, 6, 7, 8]
    else:
        assert [change.action for change in (result if isinstance(result, list) else [result])] == appended
    assert await verify(database) == []
