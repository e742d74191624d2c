import asyncio
import random
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import select, text

from db import Refusal
from db.admin.verify import repair_project, verify
from db.core.task_ids import task_id
from db.mapping.tables import actions, struck_actions
from db.moderation.erasing import anonymise_user
from db.reports import building
from db.reports.tables import day_reports, report_removals, task_reports, user_reports
from db.work import sweeps
from db.work.queue import enqueue
from jobs.runner import Jobs
from jobs.settings import JobSettings
from tests.bench.projects import ACCEPTED, MAPPED, large_project, stop_autovacuum, work_on
from tests.support.databases import blocked
from tests.support.scene import mapped, new_scene
from tests.support.world import new_project, run_jobs

START = datetime(2025, 3, 1, 23, tzinfo=UTC)
REPORTS = (task_reports, user_reports, day_reports)
UPDATE = "task_cache_builder_update"
DELETED = {"deleted": True}
SENT_BACK = f"{mapped(1)}, bob CHECK, bob BAD"

_BACKDATE = text("""
    WITH moved AS (
        UPDATE actions SET at = :at, expires_at = expires_at - at + :at
        WHERE project_id = :project AND position > :after
    )
    UPDATE task_heads SET locked_at = now() WHERE holder_id IS NOT NULL
""")
_BACKDATE_DEADLINE = text("UPDATE actions SET expires_at = :at WHERE expires_at > now() - interval '1 day'")


@pytest.fixture
async def scene(database):
    return await new_scene(database, lock_seconds=600)


async def play_timed(scene, history):
    """Each request starts with its second after START. Heads keep today's deadlines, so nothing runs out unasked."""
    for second, request in (each.split(" ", 1) for each in history.split(", ")):
        after = len(await scene.log())
        await scene.play(request)
        if request.startswith("OVERDUE"):
            await rewrite(scene, _BACKDATE_DEADLINE, second, after)
            await run_jobs(scene.database, "lock_expiry")
        else:
            await rewrite(scene, _BACKDATE, second, after)
        await building.build_reports(scene.database)


async def rewrite(scene, statement, second, after):
    async with scene.database.transaction() as transaction:
        await transaction.run(text("SET LOCAL session_replication_role = replica"))
        await transaction.run(statement, project=scene.project, after=after, at=START + timedelta(seconds=int(second)))


async def stored(scene, table):
    query = select(table).filter_by(project_id=scene.project).order_by(*table.primary_key)
    return [tuple(row) for row in await scene.database.rows(query)]


async def figures(scene):
    """Task: rounds, mappers, bad verdicts. User: mapped, checked, sent back. For both, then, the two times in ms."""
    per_task = {row[0] % 2**32: row[2:] for row in await stored(scene, task_reports)}
    return per_task | {scene.name(row[1]): row[2:7] for row in await stored(scene, user_reports)}


async def counts(scene):
    return {key: values[:3] for key, values in (await figures(scene)).items()}


async def report_faults(database):
    return [found for found in await verify(database) if found.table.endswith("_reports")]


async def queue(database, *rows):
    for row in rows:
        await enqueue(database, UPDATE, *row, cost=1)
    await run_jobs(database, "work_queue")
    assert await verify(database) == []


async def test_counts_follow_the_outcomes_that_stand(scene):
    bad_twice = f"{SENT_BACK}, {mapped(1, by='cy')}, bob CHECK, bob BAD"
    for history, expected in [
        ("ann MAP, ann COMMENT", {}),
        (
            f"{bad_twice}, {mapped(1)}, cy CHECK, cy GOOD",
            {1: (3, 2, 2), "ann": (2, 0, 1), "bob": (0, 2, 0), "cy": (1, 1, 1)},
        ),
        (f"{SENT_BACK}, cy UNDO", {1: (1, 1, 0), "ann": (1, 0, 0), "bob": (0, 0, 0)}),
        (f"{SENT_BACK}, cy UNDO, cy UNDO, {mapped(1)}", {1: (1, 1, 0), "ann": (1, 0, 0), "bob": (0, 0, 0)}),
        (
            f"{SENT_BACK}, {mapped(1, by='cy')}, cy UNDO, cy UNDO, bob CHECK, bob BAD",
            {1: (1, 1, 1), "ann": (1, 0, 1), "bob": (0, 1, 0), "cy": (0, 0, 0)},
        ),
        ("ann MAP, ann UNMAPPABLE, bob CHECK, bob GOOD", {1: (1, 1, 0), "ann": (1, 0, 0), "bob": (0, 1, 0)}),
        (f"{mapped(1)}, boss ALL MAPPED, boss ALL GOOD, boss ALL BAD", {1: (1, 1, 0), "ann": (1, 0, 0)}),
        (f"{SENT_BACK}, boss REVERT ann", {1: (0, 0, 0), "ann": (0, 0, 0), "bob": (0, 0, 0)}),
        (
            f"{mapped(1)}, bob CHECK, bob SPLIT, {mapped(5, by='cy')}",
            {1: (1, 1, 0), 5: (1, 1, 0), "ann": (1, 0, 0), "bob": (0, 0, 0), "cy": (1, 0, 0)},
        ),
    ]:
        place = await new_scene(scene.database)
        for request in history.split(", "):
            await place.play(request)
            await building.build_reports(scene.database)
        assert await counts(place) == expected, history
    assert await verify(scene.database) == []


@pytest.mark.parametrize(
    ("history", "seconds"),
    [
        ("0 ann MAP, 100 ann EXTEND, 150 bob COMMENT, 200 ann EXTEND, 700 ann FINISH", {1: (700, 0), "ann": (700, 0)}),
        ("0 ann MAP, 500 ann EXTEND, 1100 OVERDUE 1", {1: (1100, 0), "ann": (1100, 0)}),
        ("0 ann MAP, 5000 boss ALL RESET", {1: (600, 0), "ann": (600, 0)}),
        ("0 ann MAP, 30 boss RELEASE, 50 ann MAP, 60 ann SPLIT", {1: (40, 0), "ann": (40, 0)}),
        (
            "0 boss ALL MAPPED, 10 bob CHECK 1 2 3 4, 30 bob MARK +1 -2, 50 bob EXTEND 3, 610 OVERDUE 4, "
            "620 bob GOOD 3, 700 bob MAP 2, 705 bob FINISH 2",
            {1: (0, 20), 2: (5, 20), 3: (0, 610), 4: (0, 600), "bob": (5, 610)},
        ),
        (
            "0 boss ALL MAPPED, 0 bob CHECK 1 2, 50 bob EXTEND 1, 640 bob GOOD 1, 600 OVERDUE 2",
            {1: (0, 640), 2: (0, 600), "bob": (0, 640)},
        ),
    ],
    ids=["extended", "expired", "overdue", "released and split", "batch", "batch with a late expiry"],
)
async def test_time_counts_once(scene, history, seconds):
    await play_timed(scene, history)
    assert {key: (row[3] / 1000, row[4] / 1000) for key, row in (await figures(scene)).items()} == seconds
    assert await report_faults(scene.database) == []


async def test_days_are_those_of_utc_and_keep_their_past(scene):
    name = await scene.database.value(text("SELECT current_database()"))
    await scene.database.run(text(f"ALTER DATABASE {name} SET timezone = 'Pacific/Fiji'"))
    await scene.database.close()
    await play_timed(
        scene,
        "0 ann MAP, 1 ann FINISH, 2 ann MAP 2, 3 ann UNMAPPABLE 2, 3500 ann MAP 3, 3600 ann SPLIT 3, "
        "3700 bob CHECK, 3800 bob GOOD, 90000 ann MAP 4, 180000 bob UNDO, 270000 boss ALL MAPPED",
    )
    assert [row[1:] for row in await stored(scene, day_reports)] == [
        (date(2025, 3, 1), 2, 1, 0, 1),
        (date(2025, 3, 2), 5, 0, 1, 1),
        (date(2025, 3, 4), 5, 1, 0, 1),
        (date(2025, 3, 5), 0, 6, 0, 1),
    ]
    assert await report_faults(scene.database) == []


async def random_request(scene, rng):
    states = dict(enumerate(await scene.states(), 1))
    number = rng.choice([n for n, state in states.items() if state != "SPLIT"])
    task, name = await scene.task(number), rng.choice(["ann", "bob", "cy"])
    if rng.random() < 0.04:
        return rng.choice(["boss ALL MAPPED", "boss ALL GOOD", "boss ALL BAD", f"boss REVERT {name}"])
    if task.lock:
        own = ["FINISH"] * 5 + ["UNMAPPABLE"] if task.state == "LOCKED_FOR_MAPPING" else ["GOOD", "BAD", "BAD"] * 2
        verb = rng.choice([*own, *own, "RELEASE", "EXTEND", "COMMENT", "SPLIT", "OVERDUE"])
        return f"OVERDUE {number}" if verb == "OVERDUE" else f"{scene.name(task.lock.holder)} {verb} {number}"
    if task.state == "DONE" or rng.random() < 0.25:
        return f"cy UNDO {number}"
    if task.state == "TO_MAP":
        return f"{name} MAP {number}"
    return f"{name} CHECK " + " ".join(str(n) for n, state in states.items() if state == task.state)


async def replayed_counts(scene):
    """The counts by another road. tests/db/moderation/test_reverting.py shows that the right actions are struck."""
    standing, totals = defaultdict(dict), defaultdict(Counter)
    struck = await scene.database.values(select(struck_actions.c.position))
    for action in await scene.database.rows(select(actions).filter_by(project_id=scene.project).order_by("position")):
        if action.position in struck:
            continue
        if action.kind == "UNDO":
            standing[action.task_number].pop(action.undoes, None)
        elif action.kind in ("FINISH", "UNMAPPABLE", "GOOD", "BAD"):
            standing[action.task_number][action.position] = action.kind, scene.name(action.actor_id)
    for number, outcomes in standing.items():
        mappers = []
        for kind, name in outcomes.values():
            if kind in ("FINISH", "UNMAPPABLE"):
                mappers.append(name)
                totals[name][0] += 1
            totals[name][1] += kind in ("GOOD", "BAD")
            if kind == "BAD":
                totals[number][2] += 1
                if mappers:
                    totals[mappers[-1]][2] += 1
        totals[number].update({0: len(mappers), 1: len(set(mappers))})
    return {key: (found[0], found[1], found[2]) for key, found in totals.items() if found.total()}


@pytest.mark.parametrize("seed", range(3))
async def test_sweeping_equals_a_rebuild(database, monkeypatch, seed):
    rng, scene = random.Random(seed), await new_scene(database, 3)
    await scene.configure(allow_self_checking=True)
    monkeypatch.setattr(sweeps, "STRETCH_ACTIONS", 2 + 3 * seed)
    for turn in range(120):
        with suppress(Refusal):
            await scene.play(await random_request(scene, rng))
        if rng.random() < 0.2:
            await building.build_reports(database)
        if turn % 20 == 0:
            assert await verify(database) == []
    await run_jobs(database, "cache_builder")
    assert {"UNDO", "BAD", "FINISH"} <= set((await scene.kinds()).split())
    assert {key: row for key, row in (await counts(scene)).items() if any(row)} == await replayed_counts(scene)
    assert (await stored(scene, day_reports))[-1][2:] == astuple(await scene.progress())
    swept = [await stored(scene, table) for table in REPORTS]
    await repair_project(database, scene.project)
    assert [await stored(scene, table) for table in REPORTS] == swept


async def test_verify_finds_damage_while_the_module_lags(scene):
    database = scene.database
    await scene.play(SENT_BACK)
    assert await run_jobs(database, "cache_builder") == {"cache_builder": 4}
    await scene.play(f"cy UNDO, {mapped(2)}, ann MAP 3, ann SPLIT 3")
    assert await verify(database) == []
    for table in REPORTS:
        damages = [f"DELETE FROM {table.name}"]
        for column in (column.name for column in table.columns if not column.name.endswith("_id")):
            more = "interval '1 second'" if column == "counted_until" else 1
            damages.append(f"UPDATE {table.name} SET {column} = {column} + {more}")
        for damage in damages:
            await database.run(text(damage))
            assert [found.table for found in await verify(database)] == [table.name], damage
            await repair_project(database, scene.project)
    assert await verify(database) == []
    assert (await counts(scene))[1] == (1, 1, 1)


@pytest.mark.parametrize(
    ("entity", "table", "left"),
    [("project", "day_reports", set()), ("task", "task_reports", {2, "ann", "bob"}), ("user", None, {1, 2, "bob"})],
)
async def test_the_queue_task_refreshes_and_removes(scene, entity, table, left):
    database, ann = scene.database, scene.users["ann"].id
    record = entity, {"project": scene.project, "task": task_id(scene.project, 1), "user": ann}[entity]
    await scene.play(mapped(1))
    await run_jobs(database, "cache_builder")
    await database.run(text(f"DELETE FROM {table or 'user_reports'}"))
    await scene.play("bob CHECK, bob BAD")
    await queue(database, record)
    assert await counts(scene) == {1: (1, 1, 1), "ann": (1, 0, 1), "bob": (0, 1, 0)}

    await queue(database, (*record, {}), (*record, DELETED))
    later = await scene.next_door()
    for place in (scene, later):
        await place.play(mapped(1, 2))
    await run_jobs(database, "cache_builder")
    assert await verify(database) == []
    if entity != "project":
        await queue(database, ("project", scene.project))
    assert (await counts(scene)).keys() == left
    assert bool(await stored(scene, day_reports)) == (entity != "project")
    assert ("ann" in await counts(later)) == (entity != "user")

    await queue(database, (*record, {"deleted": False}))
    assert await counts(scene) == {1: (2, 1, 1), 2: (1, 1, 0), "ann": (3, 0, 1), "bob": (0, 1, 0)}
    assert (await counts(later))["ann"] == (2, 0, 0)


async def test_rows_vanish_with_their_project_and_missing_records_are_passed_over(scene):
    database, task = scene.database, task_id(scene.project, 2)
    await scene.play(mapped(1))
    await queue(database, ("task", task, DELETED), ("project", scene.project))
    tables = (*REPORTS, report_removals)
    assert all([await stored(scene, table) for table in tables])
    await database.run(text("SELECT delete_project(:project)"), project=scene.project)
    ids = (-(2**63), -1, 0, 99, 2**31, task, 2**63 - 1)
    rows = [("project", scene.project), *((entity, n) for entity in building.Entity for n in ids)]
    await queue(database, *rows)
    await queue(database, *((*row, DELETED) for row in rows))
    assert not any([await database.rows(select(table)) for table in tables])


async def test_unclear_params_fail_alone(scene):
    await scene.play(mapped(1))
    for params in ({"deleted": "true"}, {"delete": True}, [True], None):
        await enqueue(scene.database, UPDATE, "project", scene.project, params)
    (step,) = await Jobs(scene.database, JobSettings()).run_now(["work_queue"])
    assert step.count == 1 and "failed: 3" in step.error and '{"deleted": true}' in step.error
    assert (await counts(scene))["ann"] == (1, 0, 0)


@pytest.mark.parametrize("removed", [True, False])
async def test_a_sweep_elsewhere_waits_for_a_change_to_a_user(scene, removed):
    database, ann = scene.database, (building.Entity.USER, scene.users["ann"].id)
    await queue(database, (*ann, {"deleted": not removed}))
    async with database.transaction() as transaction:
        await building.update_reports(transaction, {ann: removed})
        await scene.play(mapped(1))
        sweeping = asyncio.create_task(building.build_reports(database))
        await blocked(database)
    assert await sweeping == 2
    assert ("ann" in await counts(scene)) != removed
    assert await verify(database) == []


@pytest.mark.parametrize("analysed", [False, True])
async def test_a_sweep_reads_only_what_is_new(database, analysed):
    """The plans and statistics date from when the tables were nearly empty."""
    await stop_autovacuum(database)
    small, project = await new_project(database), await large_project(database, 1_000)
    await work_on(database, small, [1], MAPPED)
    if analysed:
        await database.run(text("ANALYZE"))
    await building.build_reports(database)
    await work_on(database, project, range(1, 1_001), MAPPED)
    await building.build_reports(database)
    await work_on(database, project, [500], ACCEPTED)
    read = text("""
        SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace
    """)
    async with database.transaction() as transaction:
        before = await transaction.value(read)
        await building._add_stretch(transaction, sweeps.Stretch(project, 2_000, 2_002))
        assert 0 < await transaction.value(read) - before < 60


EFFORT = "{ mapped checked sentBack }"
OWN = "{ viewer { statistics { public total EFFORT byProject { totalCount nodes { project { number } } } } } }"


async def pages(client, connection, selection):
    """All nodes of a connection of project 1, fetched one by one, and its total."""
    nodes, after = [], None
    query = f"""query($after: String) {{ project(number: 1) {{ list: {connection} first: 1, after: $after) {{
        totalCount nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }} }} }} }}"""
    while True:
        page = (await client(query, after=after))["project"]["list"]
        nodes += page["nodes"]
        after = page["pageInfo"]["endCursor"]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(nodes)
            return nodes


async def test_the_api_ranks_tasks_and_people(site, scene):
    await play_timed(
        scene,
        "0 ann MAP, 1 ann FINISH, 2 bob CHECK, 4 bob BAD, 5 ann MAP, 6 ann FINISH, 10 cy MAP 2, 60 cy FINISH 2, "
        "70 boss MAP 3, 80 boss RELEASE 3, 4000 bob CHECK 2, 4001 bob GOOD 2",
    )
    anyone = site.anonymous
    for by, expected in {"BAD_VERDICTS": "123", "ROUNDS": "123", "MAPPERS": "213", "TIME_LOCKED": "231"}.items():
        nodes = await pages(anyone, f"hardestTasks(by: {by},", "task { number }")
        assert "".join(str(node["task"]["number"]) for node in nodes) == expected
    for by, expected in {"MAPPED": "ann cy bob", "CHECKED": "bob cy ann", "TIME": "cy bob ann"}.items():
        nodes = await pages(anyone, f"contributors(by: {by},", f"user {{ name }} effort {EFFORT}")
        assert " ".join(node["user"]["name"].split()[0] for node in nodes) == expected
    assert nodes[-1]["effort"] == {"mapped": 2, "checked": 0, "sentBack": 1}
    assert await pages(anyone, "progressByDay(", "day progress { percentMapped percentDone }") == [
        {"day": "2025-03-01", "progress": {"percentMapped": 50, "percentDone": 0}},
        {"day": "2025-03-02", "progress": {"percentMapped": 50, "percentDone": 25}},
    ]
    fields = "rounds mappers badVerdicts secondsLocked secondsMapping secondsChecking"
    first, *_, last = await pages(anyone, "tasks(", f"statistics {{ {fields} }}")
    assert (list(first["statistics"].values()), last["statistics"]) == ([2, 1, 1, 4, 2, 2], None)


async def test_people_and_hidden_projects_leave_at_once(site, scene):
    hidden = await scene.next_door()
    await scene.play(f"{SENT_BACK}, {mapped(2, by='cy')}")
    await hidden.play(mapped(1, 2))
    await run_jobs(scene.database, "cache_builder")
    ann = await site.client(scene.users["ann"].name)

    async def listed():
        return {node["user"]["name"].split()[0] for node in await pages(ann, "contributors(", "user { name }")}

    async def own():
        found = (await ann(OWN.replace("EFFORT", EFFORT)))["viewer"]["statistics"]
        projects = [node["project"]["number"] for node in found["byProject"]["nodes"]]
        assert found["byProject"]["totalCount"] == len(projects)
        return found["public"], found["total"]["mapped"], projects

    assert (await listed(), await own()) == ({"ann", "bob", "cy"}, (True, 3, [2, 1]))
    for _ in range(2):
        reply = await ann.do("setPublicStatistics(public: false)", "statistics { public }")
        assert reply == {"statistics": {"public": False}}
    await anonymise_user(scene.database, scene.users["cy"], scene.users["cy"].id)
    await hidden.configure(status="DRAFT")
    assert (await listed(), await own()) == ({"bob"}, (False, 1, [1]))
    await ann.do("setPublicStatistics(public: true)")
    assert await listed() == {"ann", "bob"}
    assert await site.anonymous.refusal("setPublicStatistics(public: false)") == "UNAUTHENTICATED"
