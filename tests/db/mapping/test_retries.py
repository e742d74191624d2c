import asyncio

import pytest

from db import create_project
from db.admin.verify import all_projects
from tests.support.scene import mapped
from tests.support.world import ZOOM, grid_area, refused

pytestmark = pytest.mark.asyncio(loop_scope="module")

REQUESTS = [
    ("", "ann MAP"),
    ("", "ann MAP_RANDOM"),
    (mapped(1, 2, 3), "ann MAP_RANDOM"),
    ("", "ann COMMENT"),
    ("ann MAP", "ann FINISH"),
    ("ann MAP", "ann EXTEND"),
    ("ann MAP", "ann SPLIT"),
    ("ann MAP, OVERDUE 1", "bob MAP"),
    (mapped(1), "bob CHECK_RECENT"),
    (mapped(1, 2), "bob CHECK 2 1"),
    (f"{mapped(1, 2)}, bob CHECK 1 2", "bob MARK +1 -2"),
    (f"{mapped(1)}, bob CHECK, bob GOOD", "cy UNDO"),
    ("", "boss ALL MAPPED"),
    (mapped(1), "boss REVERT ann"),
]


@pytest.mark.parametrize(("given", "when"), REQUESTS)
async def test_twins_and_replays_get_one_result(scene, given, when):
    await scene.play(given)
    twins = await asyncio.gather(*(scene.play(when, key="k") for _ in range(6)))
    log = await scene.log()
    assert twins[0]
    assert twins == [await scene.play(when, key="k")] * 6
    assert await scene.log() == log


async def test_a_replay_gives_the_first_action_and_the_task_as_it_is_now(scene):
    first = await scene.play("ann MAP", key="k")
    await scene.play("ann FINISH")
    again = await scene.play("ann MAP", key="k")
    assert (again.action, again.task.state) == (first.action, "TO_CHECK")


async def test_a_key_stands_for_one_request(scene):
    other = await scene.next_door()
    await scene.play("boss COMMENT", key="k")
    for attempt in (
        scene.play("boss COMMENT 2", key="k"),
        scene.play("boss COMMENT", key="k", text="Other words"),
        scene.play("boss MAP", key="k"),
        scene.play("boss ALL MAPPED", key="k"),
        other.play("boss COMMENT", key="k"),
        scene.next_door(key="k"),
    ):
        with refused("KEY_REUSED"):
            await attempt
    assert (await scene.kinds(), await other.kinds()) == ("COMMENT", "")


async def test_a_key_of_another_kind_of_request_is_refused_for_an_action(scene):
    await scene.play("boss ALL MAPPED", key="all")
    await scene.next_door(key="create")
    for key in ("all", "create"):
        with refused("KEY_REUSED"):
            await scene.play("boss COMMENT", key=key)


async def test_different_requests_race_for_one_key(scene):
    attempts = (scene.play(f"ann COMMENT {number}", key="k") for number in (1, 2, 3, 4))
    results = await asyncio.gather(*attempts, return_exceptions=True)
    assert [result.code for result in results if isinstance(result, Exception)] == ["KEY_REUSED"] * 3
    assert await scene.kinds() == "COMMENT"


async def test_each_user_has_their_own_keys(scene):
    await scene.play("ann COMMENT, bob COMMENT", key="k")
    assert await scene.kinds() == "COMMENT COMMENT"


async def test_a_refusal_is_not_remembered(scene):
    with refused("WRONG_STATE"):
        await scene.play("ann FINISH", key="k")
    await scene.play("ann MAP")
    assert (await scene.play("ann FINISH", key="k")).task.state == "TO_CHECK"


async def test_create_project_with_a_key(scene):
    def create(columns):
        return create_project(scene.database, scene.users["boss"], "Quake", grid_area(columns), zoom=ZOOM, key="k")

    before = await all_projects(scene.database)
    twins = await asyncio.gather(*(create(2) for _ in range(4)))
    assert twins == [await create(2)] * 4
    with refused("KEY_REUSED"):
        await create(3)
    assert await all_projects(scene.database) == [*before, twins[0].id]
