"""A lock past its deadline blocks nobody."""

import asyncio

import pytest

from tests.support.databases import clock_passes
from tests.support.scene import mapped
from tests.support.world import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_locks_run_out_by_the_clock(scene):
    brief = await scene.next_door(2, lock_seconds=1)
    await brief.play("ann MAP, bob MAP 2")
    await clock_passes(scene.database, (await brief.task(2)).lock.expires_at)
    with refused("LOCK_EXPIRED"):
        await brief.play("ann FINISH")
    await scene.play("bob MAP")
    assert await brief.kinds() == "MAP MAP EXPIRE EXPIRE"


@pytest.mark.parametrize(
    ("given", "when", "back_to"),
    [
        ("ann MAP", "bob MAP", "TO_MAP"),
        ("ann MAP, ann EXTEND", "ann MAP 2", "TO_MAP"),
        (f"{mapped(2, 3, 4)}, ann MAP", "bob MAP_RANDOM", "TO_MAP"),
        (f"{mapped(1)}, bob CHECK", "cy CHECK", "TO_CHECK"),
        (f"{mapped(1)}, bob CHECK", "ann UNDO", "TO_CHECK"),
        ("ann MAP, ann UNMAPPABLE, bob CHECK", "cy CHECK_RECENT", "UNMAPPABLE"),
    ],
)
async def test_the_request_that_meets_it_appends_the_expire(scene, given, when, back_to):
    await scene.play(f"{given}, OVERDUE 1")
    before = len(await scene.log())
    await scene.play(when)
    expiry, action = await scene.log(before)
    assert (expiry.kind, expiry.task_number, expiry.state, expiry.by) == ("EXPIRE", 1, back_to, None)
    assert when.startswith(f"{scene.name(action.by)} {action.kind}")


async def test_an_own_batch_in_another_project(scene):
    other = await scene.next_door()
    await other.play(f"{mapped(1, 2)}, bob CHECK 1 2, OVERDUE 1")
    with refused("ALREADY_HOLDING_LOCK"):
        await scene.play("bob MAP")
    await other.play("OVERDUE 2")
    await scene.play("bob MAP")
    assert (await other.kinds()).endswith("CHECK CHECK EXPIRE EXPIRE")
    assert await scene.kinds() == "MAP"


@pytest.mark.parametrize("meanwhile", ["", "bob COMMENT", "bob MAP", "bob MAP, bob FINISH"])
async def test_a_late_mapper_hears_that_the_lock_expired(scene, meanwhile):
    await scene.play(f"ann MAP, ann EXTEND, OVERDUE 1, {meanwhile}")
    for verb in ("FINISH", "UNMAPPABLE", "SPLIT", "EXTEND", "RELEASE"):
        with refused("LOCK_EXPIRED"):
            await scene.play(f"ann {verb}")
    assert (await scene.kinds()).count("EXPIRE") == 1


async def test_one_expired_lock_refuses_a_batch_of_verdicts(scene):
    await scene.play(f"{mapped(1, 2)}, bob CHECK 1 2, OVERDUE 2")
    with refused("LOCK_EXPIRED"):
        await scene.play("bob MARK +1 +2")
    assert (await scene.states())[:2] == ["LOCKED_FOR_CHECKING", "TO_CHECK"]


async def test_only_the_last_lock_counts_as_expired(scene):
    with refused("WRONG_STATE"):
        await scene.play("ann MAP, OVERDUE 1, ann MAP, ann RELEASE, ann FINISH")


async def test_many_meet_one_overdue_lock(scene):
    await scene.play("ann MAP, OVERDUE 1")
    picks = await asyncio.gather(*(scene.play(f"{name} MAP_RANDOM") for name in scene.users))
    assert sorted(pick.task.number for pick in picks) == [1, 2, 3, 4]
    assert await scene.kinds() == "MAP EXPIRE MAP MAP MAP MAP"
