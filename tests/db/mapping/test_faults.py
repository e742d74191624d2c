"""Faults that users of other tasking tools report."""

import asyncio

import pytest
import shapely

from db import Refusal
from db.mapping.tasks import get_shapes, list_sent_back
from tests.support.scene import mapped
from tests.support.world import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_two_people_never_get_one_task(scene):
    results = await asyncio.gather(*(scene.play(f"{name} MAP") for name in scene.users), return_exceptions=True)
    assert [result.code for result in results if isinstance(result, Refusal)] == ["WRONG_STATE"] * 3
    assert await scene.kinds() == "MAP"


async def test_a_mapathon_is_never_served_locked_tasks(scene):
    small = await scene.next_door(3)
    assert {(await small.play(f"{name} MAP_RANDOM")).task.number for name in ("ann", "bob", "cy")} == {1, 2, 3}
    with refused("NO_TASK_AVAILABLE"):
        await small.play("boss MAP_RANDOM")


async def test_progress_never_passes_100(scene):
    await scene.play(f"{mapped(1)}, bob CHECK, bob BAD, {mapped(1, 2)}, ann UNDO 2, ann MAP 2, ann UNMAPPABLE 2")
    await scene.play("boss ALL MAPPED, boss ALL MAPPED, bob CHECK 1 2")
    progress = await scene.progress()
    assert (progress.total, progress.percent_mapped, progress.percent_done) == (4, 100, 0)
    await scene.play("bob MARK +1 +2, boss ALL GOOD, boss ALL GOOD")
    progress = await scene.progress()
    assert (progress.total, progress.percent_mapped, progress.percent_done) == (4, 100, 100)


async def test_progress_is_zero_when_nothing_can_be_mapped(scene):
    small = await scene.next_door(1)
    await small.play("ann MAP, ann UNMAPPABLE")
    progress = await small.progress()
    assert (progress.percent_mapped, progress.percent_done) == (0, 0)


async def test_no_task_is_mapped_without_such_history(scene):
    await scene.play(f"{mapped(1)}, boss ALL MAPPED")
    assert await scene.states() == ["TO_CHECK"] * 4
    assert [action.task_number for action in await scene.log() if action.state == "TO_CHECK"] == [1, 2, 3, 4]


async def test_a_batch_is_all_or_nothing(scene):
    await scene.play(mapped(1, 2, 3))
    with refused("WRONG_STATE") as caught:
        await scene.play("bob CHECK 1 2 4")
    assert caught.value.task == 4
    await scene.play("bob CHECK 2 1, cy CHECK 3")
    with refused("NOT_LOCK_HOLDER"):
        await scene.play("bob MARK +1 -2 +3")
    assert await scene.states() == ["LOCKED_FOR_CHECKING"] * 3 + ["TO_MAP"]
    changes = await scene.play("bob MARK -2 +1")
    assert [(change.task.number, change.task.state) for change in changes] == [(2, "TO_MAP"), (1, "DONE")]


async def test_an_old_lock_never_expires_a_new_one(scene):
    await scene.play("ann MAP, OVERDUE 1, ann MAP, bob MAP_RANDOM, ann FINISH")
    assert await scene.kinds() == "MAP EXPIRE MAP MAP FINISH"


async def test_undo_never_makes_the_checker_the_mapper(scene):
    await scene.play(f"{mapped(1)}, bob CHECK, bob GOOD")
    assert await scene.credit() == ("ann", "bob")
    await scene.play("bob UNDO")
    assert await scene.credit() == ("ann", None)
    await scene.play(f"cy CHECK, cy BAD, {mapped(1, by='bob')}")
    assert await scene.credit() == ("bob", None)
    await scene.play("boss UNDO")
    assert await scene.credit() == ("ann", "cy")


async def test_check_all_gives_the_manager_no_credit(scene):
    await scene.play(f"{mapped(1)}, boss ALL MAPPED, boss ALL GOOD")
    assert [await scene.credit(number) for number in (1, 2)] == [("ann", None), (None, None)]


async def test_a_split_multiplies_no_contributions(scene):
    pieces = await scene.play(f"{mapped(1)}, bob CHECK, bob SPLIT")
    assert [(piece.number, piece.state, piece.mapped_by) for piece in pieces] == [
        (number, "TO_MAP", None) for number in (5, 6, 7, 8)
    ]
    assert [action.task_number for action in await scene.log()] == [1] * 4
    assert ((await scene.progress()).total, (await scene.progress()).percent_mapped) == (7, 0)


async def test_a_split_leaves_no_piece_outside_its_parent(scene):
    pieces = await scene.play("ann MAP, ann SPLIT")
    parent = await scene.task()
    shapes = await get_shapes(scene.database, [parent.id, *(piece.id for piece in pieces)])
    whole = shapes.pop(parent.id)
    assert {piece.parent for piece in pieces} == {parent.id}
    assert {(s.tile.x // 2, s.tile.y // 2, s.tile.zoom - 1) for s in shapes.values()} == {
        (whole.tile.x, whole.tile.y, whole.tile.zoom)
    }
    assert shapely.union_all([shapely.from_geojson(s.geometry) for s in shapes.values()]).equals(
        shapely.from_geojson(whole.geometry)
    )


async def test_a_checkers_reason_is_stored_as_typed(scene):
    reason = ' <script>\'); \\ "é" %s :text {1,2}\n'
    await scene.play(f"{mapped(1)}, bob CHECK")
    assert (await scene.play("bob BAD", text=reason)).action.text == reason
    assert [action.text for action in await scene.log()] == [None, None, None, reason]
    page = (await list_sent_back(scene.users["ann"].id).pages(scene.database, [0], 10, None))[0]
    assert [task.number for task in page.items] == [1]
