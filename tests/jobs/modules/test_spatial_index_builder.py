import asyncio
import json
import math
import random

import pytest
from sqlalchemy import text

from db import Layout, create_project, ensure_user
from db.admin.verify import repair_project, verify
from db.core.locks import Lock, hold
from db.core.task_ids import task_id
from db.geometry.formats.geojson import read_geojson
from db.locations import edit, index
from server.api.core.ids import encode
from tests.support.locations import NORTH, TILE, WEST, admin_of, columns, features, load
from tests.support.scene import mapped, new_scene
from tests.support.servers import ERRORS, eventually, running_site
from tests.support.world import ZOOM, box, new_project, refused, run_jobs

MODULE = "spatial_index_builder"
LOAD = f"""mutation ($area: GeoJSON, $name: String! = "name") {{
    loadLocations(area: {{geojson: $area}}, nameProperty: $name, kind: "district") {{ locations {{ id }} {ERRORS} }}
}}"""


def blob(rng, vertices):
    x, y, size = WEST + rng.uniform(0, 8) * TILE, NORTH - rng.uniform(0, 4) * TILE, rng.uniform(0.2, 3) * TILE
    turns = [(2 * math.pi * n / vertices, size * rng.uniform(0.8, 1)) for n in range(vertices)]
    return {"type": "Polygon", "coordinates": [[[x + r * math.cos(a), y + r * math.sin(a)] for a, r in turns]]}


async def stored(database):
    return set(map(tuple, await database.rows(text("SELECT location_id, task_id FROM task_locations"))))


async def numbers_in(database, location, project=1):
    found = (task - task_id(project, 0) for place, task in await stored(database) if place == location)
    return sorted(number for number in found if 0 < number < 2**31)


async def assert_complete(database):
    plain = text("SELECT l.id, t.id FROM locations l JOIN tasks t ON shares_ground(l.boundary, t.geometry)")
    assert await stored(database) == set(map(tuple, await database.rows(plain)))
    assert await run_jobs(database, MODULE) == {MODULE: 0}


async def queued(database):
    names = await database.values(text("SELECT task FROM work_queue WHERE task LIKE '%spatial%' ORDER BY id"))
    return [name.removeprefix("task_spatial_index_builder_") for name in names]


async def insert_work(database, task, entity, *records):
    statement = text("INSERT INTO work_queue (task, entity, record_id) VALUES (:task, :entity, :record)")
    for record in records:
        await database.run(statement, task=f"task_spatial_index_builder_{task}", entity=entity, record=record)


async def test_only_shared_ground_counts(database):
    await new_project(database)
    places = await load(database, columns(0, 2), columns(1 - 3e-6, 2 + 5e-7), columns(2.5, 2.5001), columns(4, 5))
    await run_jobs(database, "work_queue")
    assert [await numbers_in(database, place) for place in places] == [[1, 2], [1, 2], [3], []]


async def test_overhanging_squares_and_the_far_side_of_180_are_found(database):
    admin = await admin_of(database)
    await create_project(database, admin, "Whole squares", columns(0.1, 0.2), zoom=ZOOM, clip=False)
    await create_project(database, admin, "Fiji", box(179, -17, 181, -16), zoom=8)
    overhang, beyond = await load(database, columns(0.8, 0.9), box(-179.9, -17, -179.8, -16))
    await run_jobs(database, MODULE)
    assert await numbers_in(database, overhang) == [1] and await numbers_in(database, beyond, 2)
    await assert_complete(database)


async def test_work_is_queued_by_what_causes_it(database):
    scene, admin = await new_scene(database), await admin_of(database)
    await scene.play("ann MAP, ann SPLIT")
    assert await queued(database) == []
    (place,) = await load(database, columns(0, 2))
    await scene.next_door()
    await scene.play("ann MAP 2, ann SPLIT 2")
    await edit.replace_boundary(database, admin, place, read_geojson(columns(1, 3)))
    await edit.delete_location(database, admin, place)
    assert await queued(database) == ["location", "project", *["task"] * 4, "location", "location_delete"]


@pytest.mark.parametrize("job", ["work_queue", MODULE])
async def test_incremental_work_equals_a_plain_join_and_a_rebuild(database, job):
    rng, admin, scene = random.Random(4), await admin_of(database), await new_scene(database, 8)
    await new_project(database, 8, 4)
    detailed = features(("a", blob(rng, 900)), ("b", blob(rng, 40)))
    await create_project(database, admin, "Wards", detailed, layout=Layout.FEATURES)
    places = await load(database, *(blob(rng, 400) for _ in range(6)))
    for turn in range(1, 5):
        for change in rng.sample(["split", "load", "replace", "move away", "delete", "project"], 3):
            match change:
                case "split":
                    await scene.play(f"ann MAP {turn}, ann SPLIT {turn}")
                case "load":
                    places += await load(database, blob(rng, 400))
                case "delete":
                    await edit.delete_location(database, admin, places.pop(0))
                case "project":
                    await new_project(database, 3, 2)
                case _:
                    shape = blob(rng, 400) if change == "replace" else box(0, 0, 1, 1)
                    await edit.replace_boundary(database, admin, rng.choice(places), read_geojson(shape))
        assert await verify(database) == []
        if job == MODULE:
            await database.run(text("DELETE FROM work_queue"))
        await run_jobs(database, job)
        await assert_complete(database)
    before = await stored(database)
    for project in await database.values(text("SELECT id FROM projects")):
        await repair_project(database, project)
    assert await stored(database) == before != set()


async def test_a_split_indexes_its_pieces_and_verify_allows_for_the_wait(database):
    scene = await new_scene(database)
    (place,) = await load(database, columns(0, 0.5))
    await run_jobs(database, "work_queue")
    await scene.play("ann MAP, ann SPLIT")
    assert (await verify(database), await numbers_in(database, place)) == ([], [1])
    await run_jobs(database, "work_queue")
    assert await numbers_in(database, place) == [1, 5, 7]


async def test_verify_finds_damage_and_repair_mends_it(database):
    await new_project(database)
    await load(database, columns(0, 2))
    await run_jobs(database, "work_queue")
    for damage, words in [
        ("DELETE FROM task_locations WHERE task_id = task_id(1, 2)", "missing"),
        ("INSERT INTO task_locations VALUES (1, 1, task_id(1, 3))", "should not exist"),
        ("INSERT INTO task_locations VALUES (1, 99, task_id(1, 3))", "should not exist"),
        ("UPDATE location_marks SET tasks = 1", "should not exist"),
        ("UPDATE location_marks SET revision = 7", "should not exist"),
        ("DELETE FROM location_marks", "should not exist"),
    ]:
        await database.run(text(damage))
        (difference,) = await verify(database)
        assert difference.table == "task_locations" and words in difference.examples[0], damage
        await repair_project(database, 1)
        assert await verify(database) == []
        await assert_complete(database)


async def test_an_operators_rows_work_and_missing_records_are_no_error(database):
    await new_project(database)
    (place,) = await load(database, columns(0, 4))
    await run_jobs(database, "work_queue")
    missing = (99, -1, 2**63 - 1, task_id(1, 99), task_id(99, 1))
    for task, entity, records, expected in [
        ("task", "task", [task_id(1, number) for number in (1, 2, 4)], [1, 2, 4]),
        ("project", "project", [1, 1], [1, 2, 3, 4]),
        ("location", "location", [place], [1, 2, 3, 4]),
    ]:
        await database.run(text("DELETE FROM task_locations"))
        await insert_work(database, task, entity, *records, *missing)
        await run_jobs(database, "work_queue")
        assert await numbers_in(database, place) == expected
    await insert_work(database, "location_delete", "location", place, *missing)
    await run_jobs(database, "work_queue")
    assert (await stored(database), await verify(database), await queued(database)) == (set(), [], [])


async def test_a_location_with_many_projects_goes_on_in_further_rows(database):
    for _ in range(index.PROJECTS_AT_ONCE + 2):
        await new_project(database, 1)
    first, second = await load(database, columns(0, 1), columns(0, 2))
    resumed = "UPDATE work_queue SET params = jsonb_build_object('after_project', 1) WHERE record_id = :id"
    await database.run(text(resumed), id=second)
    await run_jobs(database, "work_queue")
    await assert_complete(database)
    await edit.delete_location(database, await admin_of(database), first)
    await run_jobs(database, "work_queue")
    await assert_complete(database)


async def someone_waits(database):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
    return await database.value(text(waiting))


@pytest.mark.parametrize("first_location", [True, False])
async def test_a_project_that_commits_late_is_indexed(database, first_location):
    await new_project(database)
    if not first_location:
        await load(database, box(0, 0, 1, 1))
    copy = """
        INSERT INTO projects (id, name, description, lock_seconds, status, private, area, bbox, zoom, created_by)
        SELECT 2, name, description, lock_seconds, status, private, area, bbox, zoom, created_by FROM projects
    """

    async def load_and_index():
        await load(database, columns(0, 1))
        await run_jobs(database, "work_queue")

    async def done_or_waiting():
        return loading.done() or await someone_waits(database)

    async with database.transaction() as late:
        await late.run(text(copy))
        await late.run(text("INSERT INTO tasks (project_id, number, geometry) SELECT 2, number, geometry FROM tasks"))
        loading = asyncio.create_task(load_and_index())
        await eventually(done_or_waiting)
    await loading
    await run_jobs(database, "work_queue")
    assert len(await stored(database)) == 2


async def test_a_project_is_indexed_when_the_first_location_commits_late(database):
    async with database.transaction() as late:
        await hold(late, Lock.LOCATION_LOADING)
        await new_project(database)
    assert await queued(database) == ["project"]


async def test_a_project_that_is_deleted_during_indexing_leaves_nothing(database):
    await new_project(database)
    await new_project(database)
    await load(database, columns(0, 1))
    await run_jobs(database, MODULE)
    async with database.transaction() as deleting:
        await deleting.run(text("SELECT delete_project(2)"))
        indexing = asyncio.create_task(run_jobs(database, "work_queue"))
        await eventually(lambda: someone_waits(database))
    await indexing
    assert await stored(database) == {(1, task_id(1, 1))}
    assert await database.values(text("SELECT project_id FROM location_marks")) == [1]


async def test_bad_files_are_refused_whole(site, monkeypatch):
    admin, good = await site.client("admin"), ("Good", columns(0, 1))
    monkeypatch.setattr(edit, "MAX_LOADED", 2)
    for client, area, name, code, words in [
        (site.anonymous, features(good), "name", "UNAUTHENTICATED", "Sign in"),
        (await site.client("ann"), features(good), "name", "FORBIDDEN", "Only admins"),
        (admin, features(good), "NAME", "INVALID_INPUT", "no property 'NAME'. It has: 'name'"),
        (admin, features(good, (None, columns(1, 2))), "name", "INVALID_INPUT", "Feature 2"),
        (admin, features(good, (" ", columns(1, 2))), "name", "INVALID_INPUT", "empty"),
        (admin, features(good, ("x" * 201, columns(1, 2))), "name", "TOO_LARGE", "201 characters"),
        (admin, features(good, good), "name", "INVALID_INPUT", "twice"),
        (admin, features(good, good, good), "name", "TOO_LARGE", "at most 2"),
    ]:
        (error,) = (await client(LOAD, area=area, name=name))["loadLocations"]["userErrors"]
        assert error["code"] == code and words in error["message"], error
    assert await site.anonymous("{ locations { totalCount } }") == {"locations": {"totalCount": 0}}
    assert await queued(site.database) == []


async def test_only_admins_change_locations(database):
    (place,), ann, area = await load(database, columns(0, 1)), await ensure_user(database, "ann"), columns(0, 2)
    for user, location, code in [(ann, place, "FORBIDDEN"), (await admin_of(database), 99, "NOT_FOUND")]:
        with refused(code):
            await edit.replace_boundary(database, user, location, read_geojson(area))
        with refused(code):
            await edit.delete_location(database, user, location)
    with refused("FORBIDDEN"):
        await edit.load_locations(database, ann, read_geojson(features(("a", area))), "name", "district")


async def test_anyone_searches_locations(site):
    area = features(("Bu\u0301zi 100%", columns(0, 1)), (12.0, columns(2, 3)))
    await (await site.client("admin"))(LOAD, area=json.dumps(area))
    await load(site.database, box(179, -17, 181, -16), kind="province")
    for arguments, names in [
        ("first: 2", ["Búzi 100%", "12"]),
        ('search: "% BúZ"', ["Búzi 100%"]),
        ('search: "_"', []),
        ('kind: "Province"', ["0"]),
        ("bbox: [179.5, -20, -179.5, 0]", ["0"]),
    ]:
        found = await site.anonymous(f"{{ locations({arguments}) {{ nodes {{ name }} }} }}")
        assert [node["name"] for node in found["locations"]["nodes"]] == names
    found = (await site.anonymous(f'{{ location(id: "{encode("Location", 3)}") {{ bbox boundary }} }}'))["location"]
    assert found["bbox"] == [179, -17, -179, -16] and len(found["boundary"]["coordinates"]) == 2


async def test_progress_and_filters_follow_the_index_and_hide_hidden_projects(database):
    scene = await new_scene(database)
    await scene.next_door(private=True)
    await new_project(database, 1)
    await scene.play(f"{mapped(1, 2)}, bob CHECK 2, ann MAP 3, ann SPLIT 3")
    west, east, _ = (encode("Location", n) for n in await load(database, columns(0, 2), columns(1.5, 4), columns(4, 5)))
    await run_jobs(database, "work_queue")
    query = f"""query ($at: ID!) {{
        location(id: $at) {{ progress {{ total }} }}
        projects(location: $at) {{ totalCount nodes {{ number }} }}
        project(number: 1) {{
            locations {{ totalCount nodes {{ location {{ id }} progress {{ total toMap toCheck }} }} }}
            task(number: 2) {{ locations {{ nodes {{ id }} }} }}
            tasks(location: $at, first: 3) {{ totalCount nodes {{ number }} }}
            narrow: tasks(location: $at, states: [TO_MAP], bbox: [{WEST}, -80, {WEST + 2.2 * TILE}, 80]) {{
                nodes {{ number }}
            }}
        }}
    }}"""

    def numbers(page):
        return [node["number"] for node in page["nodes"]]

    async with running_site(database) as site:
        admin, seen = await site.client("admin"), await site.anonymous(query, at=east)
        project = seen["project"]
        assert project["locations"]["totalCount"] == 2
        assert project["locations"]["nodes"] == [
            {"location": {"id": west}, "progress": {"total": 2, "toMap": 0, "toCheck": 2}},
            {"location": {"id": east}, "progress": {"total": 6, "toMap": 5, "toCheck": 1}},
        ]
        assert project["task"]["locations"]["nodes"] == [{"id": west}, {"id": east}]
        assert (numbers(project["tasks"]), project["tasks"]["totalCount"]) == ([2, 3, 4], 7)
        assert numbers(project["narrow"]) == [5, 7]
        assert seen["location"]["progress"]["total"] == 6
        assert seen["projects"] == {"totalCount": 1, "nodes": [{"number": 1}]}
        inside = await admin(query, at=east)
        assert (inside["location"]["progress"]["total"], numbers(inside["projects"])) == (9, [2, 1])

        replace = "mutation ($at: ID!, $to: GeoJSON) { r: replaceLocationBoundary(location: $at, area: {geojson: $to})"
        moved = await admin(replace + " { location { id } } }", at=east, to=columns(0, 1))
        assert moved["r"]["location"] == {"id": east}
        await run_jobs(database, "work_queue")
        assert numbers((await site.anonymous(query, at=east))["projects"]) == [3, 1]

        # Nothing of it shows, though its rows still wait for the queue.
        await admin.do(f'deleteLocation(location: "{east}")')
        seen = await admin(query, at=east)
        assert (seen["location"], seen["projects"]["nodes"], seen["project"]["tasks"]["nodes"]) == (None, [], [])
        assert seen["project"]["task"]["locations"]["nodes"] == [{"id": west}]
        assert seen["project"]["locations"]["totalCount"] == 1
