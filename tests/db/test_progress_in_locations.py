"""Stored counts only save time: progress in a location is right whenever they were stored."""

import random

import pytest
from sqlalchemy import text

from db.admin.verify import repair_project, verify
from db.geometry.formats.geojson import read_geojson
from db.locations import edit
from db.mapping.progress import Progress
from db.reports.by_location import get_location_progress, get_progress_within, store_counts
from tests.support.locations import admin_of, columns, load
from tests.support.scene import mapped, new_scene
from tests.support.world import run_jobs

STEPS = [
    mapped(1, 4),
    "bob CHECK 1, bob BAD 1",
    "ann MAP 2, ann SPLIT 2",
    mapped(5),
    "bob MAP 6, bob UNMAPPABLE 6",
    "bob UNDO 6",
    "bob CHECK 5, bob GOOD 5",
    "ann MAP 7, ann SPLIT 7",
    "boss REVERT ann",
    "boss ALL MAPPED",
    "boss ALL GOOD",
    "boss ALL RESET",
]
COUNTED = text("""
    SELECT count(*) FILTER (WHERE resting_state = 'TO_MAP'), count(*) FILTER (WHERE resting_state = 'TO_CHECK'),
           count(*) FILTER (WHERE resting_state = 'DONE'), count(*) FILTER (WHERE resting_state = 'UNMAPPABLE')
    FROM task_locations JOIN task_states USING (task_id) WHERE location_id = :location
""")


async def assert_exact(database, location):
    counted = Progress(*await database.one(COUNTED, location=location))
    assert await get_progress_within(database, [(1, location)]) == {(1, location): counted}
    assert await get_location_progress(database, None, [location]) == {location: counted}


async def counted_scene(database):
    scene = await new_scene(database)
    (location,) = await load(database, columns(0, 3))
    await run_jobs(database, "work_queue")
    await run_jobs(database, "cache_builder")
    assert await database.values(text("SELECT to_map FROM location_counts")) == [3]
    return scene, location


@pytest.mark.parametrize("seed", range(3))
async def test_progress_is_exact_however_the_index_and_the_counts_lag(database, seed):
    scene, location = await counted_scene(database)
    rng = random.Random(seed)
    for step in STEPS:
        await scene.play(step)
        await assert_exact(database, location)
        for job in rng.sample(["work_queue", "cache_builder"], rng.randrange(3)):
            await run_jobs(database, job)
            await assert_exact(database, location)
    assert await verify(database) == []


async def test_counts_for_a_replaced_boundary_are_not_used(database):
    _, location = await counted_scene(database)
    await edit.replace_boundary(database, await admin_of(database), location, read_geojson(columns(0, 1)))
    await run_jobs(database, "spatial_index_builder")
    assert await get_location_progress(database, None, [location]) == {location: Progress(1, 0, 0, 0)}


async def test_reindexing_a_damaged_task_mends_the_counts(database):
    scene, location = await counted_scene(database)
    await database.run(text("DELETE FROM task_locations WHERE task_id = task_id(1, 1)"))
    await database.run(text("DELETE FROM location_counts"))
    await store_counts(database)
    await database.run(
        text("""INSERT INTO work_queue (task, entity, record_id)
                VALUES ('task_spatial_index_builder_task', 'task', task_id(:project, 1))"""),
        project=scene.project,
    )
    await run_jobs(database, "work_queue")
    assert await get_location_progress(database, None, [location]) == {location: Progress(3, 0, 0, 0)}


async def test_verify_finds_wrong_counts_and_repair_mends_them(database):
    scene, location = await counted_scene(database)
    await scene.play(mapped(1))
    await database.run(text("UPDATE location_counts SET done = 7"))
    (difference,) = await verify(database)
    assert difference.table == "location_counts" and "done is 7, should be 0" in difference.examples[0]
    await repair_project(database, scene.project)
    await assert_exact(database, location)
    assert await verify(database) == []
