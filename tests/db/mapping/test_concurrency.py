"""Races at the database interface. Those between server processes are in tests/server/api/mapping/."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import text

import db
from db.admin.verify import repair_project, verify_project
from db.mapping.tasks import get_locks
from tests.support.racing import assert_sound, race
from tests.support.scene import mapped, new_scene
from tests.support.world import counted_statements, new_users

pytestmark = pytest.mark.asyncio(loop_scope="module")


@asynccontextmanager
async def chatter(scene):
    """Eight users comment on task 1 without a pause."""
    talking = True

    async def talk(user):
        while talking:
            await db.comment(scene.database, user, scene.project, 1, "A remark")

    async with asyncio.TaskGroup() as group:
        for user in await new_users(scene.database, 8):
            group.create_task(talk(user))
        try:
            yield
        finally:
            talking = False


async def test_one_user_against_themselves_holds_one_lock_or_one_batch(scene):
    other = await scene.next_door()
    for place in (scene, other):
        await place.play(mapped(1, 2, 3))
    requests = ["bob CHECK 1 2", "bob CHECK 3", "bob CHECK_RECENT", "bob MAP 4", "bob MAP_RANDOM"]
    for turn in range(10):
        order = requests[turn % 5 :] + requests[: turn % 5]
        (won,), codes = await race(place.play(request) for request in order for place in (scene, other))
        assert codes == {"ALREADY_HOLDING_LOCK"}
        held = await get_locks(scene.database, scene.users["bob"].id)
        assert held == [change.task for change in (won if isinstance(won, list) else [won])]
        for task in held:
            await db.release(scene.database, scene.users["bob"], task.project, task.number)


async def test_comments_never_make_a_transition_or_a_pick_fail(scene):
    small = await scene.next_door(1)
    async with chatter(small):
        for _ in range(4):
            await small.play("ann MAP_RANDOM, ann FINISH, bob CHECK_RECENT, bob BAD")
    state, log = "TO_MAP", await small.log()
    for action in log:
        assert action.kind != "COMMENT" or action.state == state
        state = action.state
    assert sum(action.kind == "COMMENT" for action in log) > 16
    await assert_sound(small)


async def test_a_pick_does_not_pass_over_a_task_for_a_comment(scene):
    await scene.play(mapped(2, 1))
    async with chatter(scene):
        for _ in range(10):
            assert (await scene.play("bob CHECK_RECENT")).task.number == 1
            await scene.play("bob RELEASE")


async def test_overlapping_batches_in_opposite_orders(scene):
    wide = await scene.next_door(40)
    await wide.play("boss ALL MAPPED")
    users, numbers = await new_users(scene.database, 8), list(range(1, 41))
    for _ in range(5):
        (won,), codes = await race(
            db.check_tasks(scene.database, user, wide.project, numbers[:: (-1) ** n]) for n, user in enumerate(users)
        )
        assert (len(won), codes) == (40, {"WRONG_STATE"})
        await wide.play("boss ALL RESET, boss ALL MAPPED")
    await assert_sound(wide)


async def test_nothing_hangs_with_a_pool_of_two(shared_database):
    database = db.Database(shared_database.url, pool_size=2)
    scene = await new_scene(database, 24)

    async def work(user, ending):
        task = (await db.map_random(database, user, scene.project, key="map")).task
        await ending(database, user, scene.project, task.number, key="end")

    try:
        users = await new_users(database, 16, "pooled")
        won, codes = await race(
            [
                *(work(user, (db.finish, db.split)[n % 2]) for n, user in enumerate(users)),
                *(scene.play("boss ALL GOOD", key=f"all {n}") for n in range(3)),
                *(scene.next_door(key=f"create {n}") for n in range(3)),
                verify_project(database, scene.project),
                repair_project(database, scene.project),
            ]
        )
        assert (len(won), codes) == (24, set())
        assert len(await scene.states()) == 24 + 8 * 4
        await assert_sound(scene)
    finally:
        await database.close()


async def test_times_never_decrease_when_the_clock_steps_back(scene):
    ahead = text("UPDATE project_totals SET last_at = now() + '1 hour' WHERE project_id = :project RETURNING last_at")
    moment = await scene.database.value(ahead, project=scene.project)
    assert (await scene.play("ann MAP")).action.at == moment


@pytest.mark.parametrize("key", [None, "k"])
@pytest.mark.parametrize(
    ("given", "when"),
    [("", "ann MAP"), ("", "ann MAP_RANDOM"), (mapped(1), "bob CHECK_RECENT")],
)
async def test_a_first_lock_takes_two_statements(scene, given, when, key):
    await scene.play(given)
    with counted_statements(scene.database) as statements:
        await scene.play(when, key=key)
    assert len(statements) == 2
