"""A request that is decided from memory gets what it would have got from a read."""

from dataclasses import replace

import pytest
import pytest_asyncio

import db
from db.mapping import recall
from db.moderation.site_rights import block_user
from db.projects.edit import update_project
from tests.support.racing import assert_sound
from tests.support.scene import mapped
from tests.support.world import counted_statements, refused

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(loop_scope="module")
async def elsewhere(scene):
    """The same scene, as another process sees it."""
    other = replace(scene, database=db.Database(scene.database.url))
    yield other
    await other.database.close()


@pytest.mark.parametrize("key", [None, "once"])
@pytest.mark.parametrize(
    ("history", "call", "count"),
    [
        ("", "ann MAP_RANDOM", 2),
        (mapped(1), "ann MAP_RANDOM", 1),
        ("ann MAP", "ann FINISH", 1),
        ("ann MAP, ann EXTEND, ann COMMENT", "ann RELEASE", 1),
        (f"{mapped(1, 2, 3)}, cy CHECK 1 2 3, cy GOOD 2", "cy MARK +1 -3", 1),
        ("ann MAP", "ann EXTEND", 2),
        ("ann MAP", "ann COMMENT", 2),
    ],
)
async def test_a_pick_or_the_end_of_ones_lock_takes_one_statement(scene, history, call, count, key):
    await scene.play(history)
    with counted_statements(scene.database) as statements:
        await scene.play(call, key=key)
    assert len(statements) == count
    await assert_sound(scene)


@pytest.mark.parametrize(
    ("here", "there", "call", "code"),
    [
        ("ann MAP", "ann RELEASE", "ann FINISH", "WRONG_STATE"),
        ("ann MAP", "boss RELEASE, bob MAP", "ann FINISH", "NOT_LOCK_HOLDER"),
        ("ann MAP", "OVERDUE 1", "ann FINISH", "LOCK_EXPIRED"),
        ("ann MAP", "boss ALL RESET", "ann FINISH", "WRONG_STATE"),
        (mapped(1), "ann MAP 2", "ann MAP_RANDOM", "ALREADY_HOLDING_LOCK"),
        (mapped(1), mapped(2, 3, 4), "ann MAP_RANDOM", "NO_TASK_AVAILABLE"),
    ],
)
async def test_what_happened_in_another_process_refuses(scene, elsewhere, here, there, call, code):
    await scene.play(here)
    await elsewhere.play(there)
    with refused(code):
        await scene.play(call)


@pytest.mark.parametrize(
    ("here", "there", "call", "ending"),
    [
        ("ann MAP", "ann FINISH", "ann MAP_RANDOM", "FINISH MAP"),
        ("ann MAP", "ann FINISH, boss ALL RESET, ann MAP", "ann FINISH", "MAP FINISH"),
        (mapped(1), "ann MAP 2, OVERDUE 2", "ann MAP_RANDOM", "EXPIRE MAP"),
        (mapped(1), "bob MAP 2, OVERDUE 2", "ann MAP_RANDOM", "EXPIRE MAP"),
    ],
)
async def test_memory_never_refuses(scene, elsewhere, here, there, call, ending):
    await scene.play(here)
    await elsewhere.play(there)
    await scene.play(call)
    assert (await scene.kinds()).endswith(ending)
    await assert_sound(scene)


async def test_a_retry_gets_the_first_answer(scene):
    await scene.play(mapped(1))
    first = await scene.play("ann MAP_RANDOM", key="once")
    await scene.play(f"ann FINISH {first.task.number}")
    assert (await scene.play("ann MAP_RANDOM", key="once")).action == first.action


async def test_changed_rights_and_settings_count_at_once(scene, elsewhere):
    boss, admin = scene.users["boss"], await db.ensure_user(scene.database, "admin", admin=True)
    await scene.play(f"{mapped(1)}, {mapped(2, by='bob')}, {mapped(3, by='cy')}")
    await block_user(elsewhere.database, admin, scene.users["bob"].id, True)
    with refused("FORBIDDEN"):
        await scene.play("bob MAP_RANDOM")
    await update_project(elsewhere.database, boss, scene.project, {"restrict_mapping": True, "lock_seconds": 600})
    with refused("FORBIDDEN"):
        await scene.play("ann MAP_RANDOM")
    lock = (await scene.play("cy MAP_RANDOM")).task.lock
    assert (lock.expires_at - lock.since).total_seconds() == 600


async def test_the_oldest_are_forgotten(scene, elsewhere, monkeypatch):
    monkeypatch.setattr(recall, "_MOST_SITUATIONS", 1)
    await elsewhere.play("ann MAP, bob MAP 2")
    with counted_statements(elsewhere.database) as statements:
        await elsewhere.play("bob FINISH 2, ann FINISH")
    assert len(statements) == 3
