"""The workflow through the database interface."""

from dataclasses import replace
from datetime import timedelta

import pytest
import shapely
from sqlalchemy import insert

import db
from db.access.rights import Role
from db.accounts.users import change_user
from db.core.text import MAX_COMMENT
from db.geometry.spatial import as_geometry
from db.mapping import rules
from db.mapping.situation import get_participants
from db.mapping.tasks import get_shapes
from db.projects.members import add_member
from db.projects.tables import project_blocks
from tests.support.scene import mapped
from tests.support.workflow_cases import ACCEPTED, CLOUDY, CONFIRMED, DONE, FINISHED, MAPPING, REFUSED, SENT_BACK, SPLIT
from tests.support.world import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")


REFUSED_OUTSIDE_THE_RULES = [
    ("boss ALL MAPPED", "ann MAP_RANDOM", "NO_TASK_AVAILABLE"),
    (CONFIRMED, "cy CHECK_RECENT", "NO_TASK_AVAILABLE"),
    (FINISHED, "ann CHECK_RECENT", "NO_TASK_AVAILABLE"),
    (FINISHED, "bob CHECK 1 1", "INVALID_INPUT"),
    (FINISHED, "bob MARK", "INVALID_INPUT"),
    ("", "cy ALL MAPPED", "FORBIDDEN"),
    (FINISHED, "cy REVERT ann", "FORBIDDEN"),
    *(("", f"ann MAP {number}", "NOT_FOUND") for number in (0, -1, 5, 2**32 + 1, 2**70)),
]

SET_STATES = [
    (f"{DONE}, bob MAP 2, ann MAP 3, ann UNMAPPABLE 3", "ALL MAPPED", "DONE TO_CHECK UNMAPPABLE TO_CHECK", 2),
    (f"{mapped(1, 2)}, bob CHECK, ann MAP 3", "ALL GOOD", "DONE DONE LOCKED_FOR_MAPPING TO_MAP", 2),
    (f"{DONE}, {mapped(2)}, ann MAP 3, ann UNMAPPABLE 3", "ALL BAD", "TO_MAP TO_MAP UNMAPPABLE TO_MAP", 2),
    (f"{CLOUDY}, {mapped(2)}, ann MAP 3", "ALL RESET", "TO_MAP TO_MAP TO_MAP TO_MAP", 3),
    (SPLIT, "ALL MAPPED", "SPLIT" + " TO_CHECK" * 7, 7),
    ("", "ALL GOOD", "TO_MAP TO_MAP TO_MAP TO_MAP", 0),
    (f"{DONE}, {mapped(2, by='bob')}, ann MAP 3", "REVERT ann", "TO_MAP TO_CHECK TO_MAP TO_MAP", 2),
    (DONE, "REVERT bob", "TO_CHECK TO_MAP TO_MAP TO_MAP", 1),
    (SENT_BACK, "REVERT bob", "TO_CHECK TO_MAP TO_MAP TO_MAP", 1),
    (CONFIRMED, "REVERT bob", "UNMAPPABLE TO_MAP TO_MAP TO_MAP", 1),
    (f"{DONE}, cy UNDO, cy UNDO", "REVERT cy", "DONE TO_MAP TO_MAP TO_MAP", 1),
    (f"{SENT_BACK}, {mapped(1, by='cy')}", "REVERT ann", "TO_CHECK TO_MAP TO_MAP TO_MAP", 0),
    (f"{DONE}, boss REVERT bob", "REVERT bob", "TO_CHECK TO_MAP TO_MAP TO_MAP", 0),
    (f"{mapped(1, by='cy')}, bob CHECK, bob GOOD, cy UNDO, cy UNDO", "REVERT cy", "TO_MAP TO_MAP TO_MAP TO_MAP", 0),
]


@pytest.mark.parametrize(("given", "when", "state"), ACCEPTED)
async def test_accepted(scene, given, when, state):
    await scene.play(given)
    before = len(await scene.log())
    await scene.play(when)
    (action,) = await scene.log(before)
    assert (f"{scene.name(action.by)} {action.kind}", action.state) == (when, state)
    assert (await scene.task()).state == state


@pytest.mark.parametrize(("given", "when", "code"), REFUSED + REFUSED_OUTSIDE_THE_RULES)
async def test_refused(scene, given, when, code):
    await scene.play(given)
    before = await scene.log()
    with refused(code):
        await scene.play(when)
    assert await scene.log() == before


@pytest.mark.parametrize(("given", "when", "states", "count"), SET_STATES)
async def test_set_state(scene, given, when, states, count):
    await scene.play(given)
    before = len(await scene.log())
    assert await scene.play(f"boss {when}") == count
    assert [(scene.name(a.by), a.kind) for a in await scene.log(before)] == [("boss", "SET_STATE")] * count
    assert await scene.states() == states.split()


@pytest.mark.parametrize(
    ("settings", "when", "code"),
    [
        ({"status": "DRAFT"}, "boss MAP 2", "WRONG_STATE"),
        ({"status": "DRAFT"}, "cy CHECK", "NOT_FOUND"),
        ({"status": "ARCHIVED"}, "bob MAP_RANDOM", "WRONG_STATE"),
        ({"status": "ARCHIVED"}, "ann UNDO", "WRONG_STATE"),
        ({"status": "ARCHIVED"}, "bob COMMENT", "WRONG_STATE"),
        ({"status": "ARCHIVED"}, "boss ALL RESET", "WRONG_STATE"),
        ({"private": True}, "bob COMMENT", "NOT_FOUND"),
        ({"restrict_mapping": True}, "bob MAP_RANDOM", "FORBIDDEN"),
        ({"restrict_checking": True}, "bob CHECK", "FORBIDDEN"),
        ({"restrict_mapping": True, "restrict_checking": True}, "bob COMMENT", "FORBIDDEN"),
    ],
)
async def test_refused_by_the_project(scene, settings, when, code):
    await scene.play(FINISHED)
    await scene.configure(**settings)
    with refused(code):
        await scene.play(when)
    assert await scene.kinds() == "MAP FINISH"


async def test_members_work_in_a_restricted_private_project(scene):
    await scene.play(FINISHED)
    await add_member(scene.database, scene.users["boss"], scene.project, scene.users["ann"].id, Role.MAPPER)
    await scene.configure(private=True, restrict_mapping=True, restrict_checking=True)
    await scene.play("ann MAP 2, cy CHECK")
    assert (await scene.states())[:2] == ["LOCKED_FOR_CHECKING", "LOCKED_FOR_MAPPING"]


async def test_checking_earns_no_right_to_map(scene):
    await scene.play(FINISHED)
    await scene.configure(restrict_mapping=True)
    await scene.play("bob CHECK, bob BAD")
    with refused("FORBIDDEN"):
        await scene.play("bob MAP")


async def test_blocked_users_do_nothing(scene):
    await change_user(scene.database, scene.users["ann"].id, blocked=True)
    await scene.database.run(insert(project_blocks).values(project_id=scene.project, user_id=scene.users["bob"].id))
    for request in ("ann MAP", "ann COMMENT", "bob MAP_RANDOM", "bob COMMENT"):
        with refused("FORBIDDEN"):
            await scene.play(request)


@pytest.mark.parametrize("project", [0, -1, 2**31 - 1, 2**70])
async def test_a_missing_project(scene, project):
    for request in ("ann MAP", "ann MAP_RANDOM"):
        with refused("NOT_FOUND"):
            await replace(scene, project=project).play(request)


async def test_self_checking_can_be_allowed(scene):
    await scene.configure(allow_self_checking=True)
    await scene.play(f"{mapped(1, 2)}, ann CHECK, ann GOOD, ann CHECK_RECENT, ann BAD 2")
    assert [await scene.credit(number) for number in (1, 2)] == [("ann", "ann")] * 2


async def test_one_lock_across_projects(scene):
    other = await scene.next_door()
    await scene.play(MAPPING)
    with refused("ALREADY_HOLDING_LOCK"):
        await other.play("ann MAP_RANDOM")


async def test_check_recent_serves_the_newest_work_of_others(scene):
    await scene.play(f"{mapped(3, 1)}, ann MAP 4, ann UNMAPPABLE 4, {mapped(2, by='bob')}, ann COMMENT 3")
    for number in (4, 1, 3):
        assert (await scene.play("bob CHECK_RECENT")).task.number == number
        await scene.play(f"bob GOOD {number}")


async def test_map_random_serves_priority_areas_first(scene):
    wide = await scene.next_door(30)
    last = await get_shapes(scene.database, [(await wide.task(30)).id])
    await wide.configure(priority_area=as_geometry(shapely.from_geojson(*(task.geometry for task in last.values()))))
    await wide.play("ann MAP 30, ann SPLIT 30")
    picks = [(await wide.play(f"{name} MAP_RANDOM")).task.number for name in scene.users]
    assert sorted(picks) == [31, 32, 33, 34]
    assert (await wide.play(f"ann FINISH {picks[0]}, ann MAP_RANDOM")).task.number < 30


async def test_undo_of_a_named_action(scene):
    verdict = (await scene.play(DONE)).action.position
    assert (await scene.play("cy UNDO", position=verdict)).action.undoes == verdict
    with refused("WRONG_STATE"):
        await scene.play("boss UNDO", position=verdict)


async def test_a_batch_has_a_cap(scene):
    wide = await scene.next_door(rules.MAX_BATCH + 1)
    await wide.play("boss ALL MAPPED")
    numbers = [str(number + 1) for number in range(rules.MAX_BATCH + 1)]
    with refused("TOO_LARGE"):
        await wide.play(f"bob CHECK {' '.join(numbers)}")
    assert len(await wide.play(f"bob CHECK {' '.join(numbers[1:])}")) == rules.MAX_BATCH


async def test_splits_have_a_cap(scene):
    number = 1
    for _ in range(rules.MAX_SPLIT_DEPTH):
        number = (await scene.play(f"ann MAP {number}, ann SPLIT {number}"))[0].number
    with refused("TOO_LARGE"):
        await scene.play(f"ann MAP {number}, ann SPLIT {number}")


async def test_a_lock_has_a_cap(scene):
    await scene.configure(lock_seconds=3_600)
    first = (await scene.play(MAPPING)).task.lock
    extended = await scene.play("ann EXTEND, ann EXTEND")
    assert extended.task.lock == replace(first, expires_at=extended.action.at + timedelta(hours=1))

    # Under a shorter lock time, the present deadline is already beyond the cap.
    await scene.configure(lock_seconds=60)
    with refused("TOO_LARGE"):
        await scene.play("ann EXTEND")

    who = (await get_participants(scene.database, first.holder, [scene.project]))[scene.project]
    cap = first.since + rules.MAX_LOCK_PERIODS * timedelta(seconds=60)
    late, request = replace(who, now=cap - timedelta(seconds=2)), rules.Request(db.ActionKind.EXTEND, 1)
    nearly, fully = (replace(extended.task, lock=replace(first, expires_at=end)) for end in (late.now, cap))
    assert rules.decide(request, nearly, late).hold_until == cap
    with refused("TOO_LARGE"):
        rules.decide(request, fully, late)


@pytest.mark.parametrize(
    ("text", "code"),
    [(" ", "INVALID_INPUT"), ("a\0", "INVALID_INPUT"), ("x" * (MAX_COMMENT + 1), "TOO_LARGE")],
    ids=["empty", "NUL", "long"],
)
async def test_bad_text(scene, text, code):
    with refused(code):
        await scene.play("ann COMMENT", text=text)
