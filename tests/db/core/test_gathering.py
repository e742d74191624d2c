"""Callers who share a statement get what each would have got alone."""

import asyncio
import random
from contextlib import suppress
from dataclasses import replace

import pytest
from numpy import int64
from sqlalchemy import func, select, text

import db
from db.accounts.tokens import authenticate, issue_token
from db.core import engine
from db.core.errors import DatabaseUnavailable
from db.core.gathering import MAX_GATHERED
from db.core.locks import hold_project
from tests.support.racing import assert_sound, race
from tests.support.scene import mapped
from tests.support.servers import eventually
from tests.support.world import counted_statements, new_users

pytestmark = pytest.mark.asyncio(loop_scope="module")

_WAITERS = text("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")


async def test_a_crowd_takes_two_statements(scene):
    wide, users = await scene.next_door(MAX_GATHERED), await new_users(scene.database, MAX_GATHERED)
    with counted_statements(scene.database) as statements:
        changes = await asyncio.gather(*(db.map_random(scene.database, user, wide.project) for user in users))
    assert len(statements) == 2
    assert [(change.action.by, change.task.lock.holder) for change in changes] == [(u.id, u.id) for u in users]
    assert sorted(change.task.number for change in changes) == list(range(1, MAX_GATHERED + 1))
    await wide.play("boss ALL RESET")
    await assert_sound(wide)


async def test_each_token_gives_its_own_user(scene):
    users = list(scene.users.values())
    secrets = [await issue_token(scene.database, user, "test") for user in users]
    sessions = await asyncio.gather(*(authenticate(scene.database, each) for each in ["wrong", *secrets, secrets[0]]))
    assert [session and session.user.id for session in sessions] == [None, *(u.id for u in users), users[0].id]


@pytest.mark.parametrize(
    ("given", "together", "log", "codes"),
    [
        ("ann MAP", "bob COMMENT, ann FINISH, cy COMMENT", "LOCKED_FOR_MAPPING TO_CHECK TO_CHECK", set()),
        ("ann MAP", "boss RELEASE, ann FINISH", "TO_MAP", {"WRONG_STATE"}),
        (mapped(2, 3, 4), "ann MAP_RANDOM, bob MAP", "LOCKED_FOR_MAPPING", {"WRONG_STATE"}),
        (mapped(2, 3, 4), "bob MAP_RANDOM, ann MAP_RANDOM", "LOCKED_FOR_MAPPING", {"NO_TASK_AVAILABLE"}),
        (f"{mapped(3, 4)}, ann MAP", "ann RELEASE, bob MAP_RANDOM", "LOCKED_FOR_MAPPING TO_MAP", set()),
        (f"{mapped(2)}, ann MAP", "ann FINISH, bob CHECK_RECENT", "LOCKED_FOR_CHECKING TO_CHECK", set()),
        (mapped(1, 2), "bob CHECK 2, cy CHECK 1 2, boss CHECK 1", "LOCKED_FOR_CHECKING " * 2, {"WRONG_STATE"}),
        ("", "ann MAP, ann MAP 2, bob MAP 2", "LOCKED_FOR_MAPPING " * 2, {"ALREADY_HOLDING_LOCK"}),
    ],
)
async def test_each_meets_what_came_before_it_in_the_statement(scene, given, together, log, codes):
    await scene.play(given)
    before = len(await scene.log())
    # A new pool remembers nobody, so all of them read first and reach the append together.
    fresh = replace(scene, database=db.Database(scene.database.url))
    try:
        assert (await race(fresh.play(request) for request in together.split(", ")))[1] == codes
    finally:
        await fresh.database.close()
    assert [action.state for action in await scene.log(before)] == log.split()
    await assert_sound(scene)


@pytest.mark.parametrize("busy", ["user", "key"])
async def test_a_caller_who_is_busy_elsewhere_holds_up_nobody(scene, busy):
    ann = scene.users["ann"].id
    holding = {
        "user": text(f"UPDATE users SET name = name WHERE id = {ann}"),
        "key": select(func.claim_retry_key(ann, "k")),
    }
    async with scene.database.transaction() as elsewhere:
        await elsewhere.run(holding[busy])
        late = asyncio.create_task(scene.play("ann MAP", key="k"))
        await asyncio.create_task(scene.play("bob MAP 2, bob FINISH 2"))
        assert not late.done()
    assert (await late).action.position == 3


async def test_a_project_that_is_held_up_takes_one_connection_and_drops_those_who_leave(scene):
    other, users = await scene.next_door(), await new_users(scene.database, 30)
    async with scene.database.transaction() as manager:
        await hold_project(manager, scene.project)
        first = asyncio.create_task(scene.play("ann MAP"))
        await eventually(lambda: scene.database.values(_WAITERS))
        crowd = [asyncio.create_task(db.comment(scene.database, user, scene.project, 2, "Hi")) for user in users]
        await other.play(mapped(1, 2, by="bob"))
        assert len(await scene.database.values(_WAITERS)) == 1
        for leaving in crowd[::2]:
            leaving.cancel()
    await asyncio.gather(first, *crowd[1::2])
    assert [action.by for action in await scene.log(1)] == [user.id for user in users[1::2]]


async def test_those_who_wait_behind_two_timeouts_fail_with_the_second_and_write_nothing(scene):
    impatient = replace(scene, database=db.Database(scene.database.url, timeout_seconds=0.5))
    try:
        async with scene.database.transaction() as manager:
            await hold_project(manager, scene.project)
            with counted_statements(impatient.database) as statements:
                tries = await asyncio.gather(*(impatient.play("ann COMMENT") for _ in range(5)), return_exceptions=True)
        assert ([type(error) for error in tries], len(statements)) == ([DatabaseUnavailable] * 5, 3)
        assert (await impatient.play("ann MAP")).action.position == 1
    finally:
        await impatient.database.close()


async def test_a_lock_that_runs_out_while_a_pick_waits_frees_its_task(scene):
    await scene.play(f"{mapped(2, 3, 4)}, ann MAP")
    async with scene.database.transaction() as manager:
        await hold_project(manager, scene.project)
        pick = asyncio.create_task(scene.play("bob MAP_RANDOM"))
        await eventually(lambda: scene.database.values(_WAITERS))
        await scene.play("OVERDUE 1")
    assert (await pick).task.number == 1


async def test_a_statement_that_all_have_left_is_cancelled_and_the_next_goes_on(scene):
    async def waiting(but=None):
        return set(await scene.database.values(_WAITERS)) - (but or set())

    async with scene.database.transaction() as manager:
        await hold_project(manager, scene.project)
        leaving = asyncio.create_task(scene.play("ann MAP"))
        first = await eventually(waiting)
        staying = asyncio.create_task(scene.play("bob MAP 2"))
        leaving.cancel()
        await eventually(lambda: waiting(but=first))
    assert [(await staying).action] == await scene.log()


async def test_a_read_that_keeps_losing_its_connection_fails_only_its_own_statement(scene):
    fatal = """SELECT json_agg(CASE WHEN s::bool THEN pg_terminate_backend(pg_backend_pid(), 5000) END)
               FROM json_array_elements_text(%(items)s::json) s"""
    reads = (scene.database.read_gathered(fatal, number == 0) for number in range(100))
    tries = await asyncio.gather(*reads, return_exceptions=True)
    assert sum(isinstance(each, DatabaseUnavailable) for each in tries) == MAX_GATHERED


async def test_a_read_that_is_late_is_overtaken(scene):
    sleep = "SELECT json_agg(CAST(pg_sleep(CAST(s AS float)) AS text)) FROM json_array_elements_text(%(items)s::json) s"
    late = asyncio.create_task(scene.database.read_gathered(sleep, 60))
    overdue = text("""SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
                      AND wait_event = 'PgSleep' AND extract(epoch FROM now() - query_start) > :seconds""")
    await eventually(lambda: scene.database.value(overdue, seconds=engine._LATE_READ_SECONDS))
    await scene.database.read_gathered(sleep, 0)
    assert late.cancel()


async def test_a_number_of_another_type_fails_only_its_caller(scene):
    ann, bob, cy = (scene.users[name] for name in ("ann", "bob", "cy"))
    calls = ((ann, scene.project, 1.0), (bob, float(scene.project), 2), (cy, int64(scene.project), int64(3)))
    *wrong, right = await asyncio.gather(*(db.map_task(scene.database, *c) for c in calls), return_exceptions=True)
    assert ([type(error) for error in wrong], right.task.number) == ([TypeError] * 2, 3)


async def test_closing_the_pool_leaves_no_caller_hanging(scene):
    own = replace(scene, database=db.Database(scene.database.url))
    call = asyncio.create_task(own.play("ann MAP"))
    await asyncio.sleep(0)
    await own.database.close()
    assert (await call).action.position == 1
    await own.database.close()


async def test_three_pools_on_two_projects_keep_every_history_legal(scene):
    places, users = [await scene.next_door(6), await scene.next_door(6)], await new_users(scene.database, 12, "crew")
    pools, acknowledged = [db.Database(scene.database.url, 2) for _ in range(3)], []
    endings = {db.map_random: [db.finish, db.release], db.check_recent: [db.bad, db.release]}

    async def work(pool, user, chance):
        for _ in range(25):
            project, lock = chance.choice(places).project, chance.choice(list(endings))
            with suppress(db.Refusal):
                acknowledged.append(locked := (await lock(pool, user, project)).action)
                for command in (db.comment, chance.choice(endings[lock])):
                    acknowledged.append((await command(pool, user, project, locked.task_number, "Done")).action)

    try:
        await race(
            work(pool, user, random.Random(f"{n} {m}")) for n, pool in enumerate(pools) for m, user in enumerate(users)
        )
    finally:
        await asyncio.gather(*(pool.close() for pool in pools))
    log = [action for place in places for action in await place.log()]
    assert sorted(acknowledged, key=lambda action: (action.project, action.position)) == log
    assert {action.kind for action in log} == {"MAP", "CHECK", "COMMENT", "FINISH", "RELEASE", "BAD"}
    for whose in (lambda action: action.task_id, lambda action: action.by):
        for one in set(map(whose, log)):
            kinds = [action.kind for action in sorted(log, key=lambda action: action.at) if whose(action) == one]
            assert set(kinds[::3]) <= {"MAP", "CHECK"} and set(kinds[1::3]) == {"COMMENT"} and len(kinds) % 3 == 0
    for place in places:
        await assert_sound(place)
