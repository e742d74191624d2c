import asyncio
import base64
import json

import pytest
import shapely
from sqlalchemy import text

from db import ensure_user
from db.geometry.formats.reading import read_area_file
from db.projects.create import create_project, find_creator, preview_project
from tests.support.area_files import OTHER, SQUARE, kml, kml_polygon, zipped
from tests.support.paths import SHARED_SAMPLES
from tests.support.servers import ERRORS, mapledger
from tests.support.world import ZOOM, box, grid_area, refused

SAMPLES = SHARED_SAMPLES / "areas"
needs_samples = pytest.mark.skipif(not SAMPLES.exists(), reason="the sample areas are absent")

CREATE = f"mutation ($input: ProjectInput!) {{ result: createProject(input: $input) {{ {ERRORS} }} }}"
PREVIEW = f"""query ($input: ProjectInput!) {{ result: previewProject(input: $input) {{
    preview {{ taskCount zoom areaKm2 taskKm2 bbox outline tasks }} {ERRORS} }} }}"""
TASKS = text("""
    SELECT number, properties, ST_AsBinary(geometry) AS wkb, ST_Area(geometry::geography) / 1e6 AS km2
    FROM tasks ORDER BY number
""")
COUNTS = text("SELECT (SELECT count(*) FROM projects), (SELECT count(*) FROM tasks), (SELECT count(*) FROM users)")
TWO_PLACES = kml(
    f"<Placemark><name>West</name>{kml_polygon(SQUARE)}</Placemark>"
    f"<Placemark><name>East</name>{kml_polygon(OTHER)}</Placemark>"
)


def upload(content):
    return {"file": {"name": "AREA.KMZ", "base64": base64.encodebytes(content).decode()}}


async def send(client, query, area, **options):
    return (await client(query, input={"name": "Flood", "area": area, **options}))["result"]


async def test_an_uploaded_file_becomes_tasks_with_properties(site):
    admin = await site.client("admin")
    assert await send(admin, CREATE, upload(zipped({"doc.kml": TWO_PLACES})), layout="FEATURES") == {"userErrors": []}
    tasks = await site.database.rows(TASKS)
    assert [task.properties for task in tasks] == [{"name": "West"}, {"name": "East"}]
    assert all(shapely.equals(shapely.from_wkb([task.wkb for task in tasks]), [SQUARE, OTHER]))


@pytest.mark.parametrize("options", [{}, {"zoom": 15, "clip": False}, {"layout": "FEATURES"}], ids=str)
async def test_a_preview_is_what_creating_gives_and_writes_nothing(site, options):
    admin = await site.client("admin")
    ring = shapely.Point(30, 50).buffer(0.03) - shapely.Point(30, 50).buffer(0.01)
    area = {"geojson": shapely.geometry.mapping(ring)}
    shown = (await send(admin, PREVIEW, area, **options))["preview"]
    assert tuple(await site.database.one(COUNTS)) == (0, 0, 1)
    await send(admin, CREATE, area, **options)
    tasks = await site.database.rows(TASKS)
    project = await site.database.one(text("SELECT zoom, bbox, ST_Area(area::geography) / 1e6 AS km2 FROM projects"))
    assert (shown["taskCount"], shown["zoom"], shown["bbox"]) == (len(tasks), project.zoom, project.bbox)
    assert shown["areaKm2"] == pytest.approx(project.km2, rel=1e-4)
    assert shown["taskKm2"] == pytest.approx(sorted(task.km2 for task in tasks)[len(tasks) // 2], rel=1e-3)
    assert shapely.geometry.shape(shown["outline"]).equals(ring)
    assert [
        (each["properties"]["number"], shapely.geometry.shape(each["geometry"])) for each in shown["tasks"]["features"]
    ] == [(task.number, shapely.from_wkb(task.wkb)) for task in tasks]


async def test_a_large_preview_counts_tasks_and_does_not_draw_them(site):
    shown = (await send(await site.client("admin"), PREVIEW, {"geojson": grid_area(101, 50)}, zoom=ZOOM))["preview"]
    assert (shown["taskCount"], shown["tasks"]) == (5050, None)
    assert shown["taskKm2"] == pytest.approx(shown["areaKm2"] / 5050, rel=1e-3)


async def test_refusals_are_user_errors(site):
    admin, area = await site.client("admin"), {"geojson": box(0, 0, 9, 9)}
    for client, given, zoom, code in [
        (site.anonymous, area, 5, "UNAUTHENTICATED"),
        (await site.client("ann"), area, 5, "FORBIDDEN"),
        (admin, area, 20, "TOO_LARGE"),
        (admin, {"geojson": box(0, 1, 1e-8, 2)}, 10, "INVALID_INPUT"),
        (admin, {}, 5, "INVALID_INPUT"),
        (admin, area | upload(TWO_PLACES), 5, "INVALID_INPUT"),
        (admin, {"file": {"name": "a.kml", "base64": "<kml é>"}}, 5, "INVALID_INPUT"),
    ]:
        for query in (PREVIEW, CREATE):
            assert [error["code"] for error in (await send(client, query, given, zoom=zoom))["userErrors"]] == [code]
    assert tuple(await site.database.one(COUNTS)) == (0, 0, 2)


async def test_the_command_previews_and_creates(database, tmp_path):
    (path := tmp_path / "Area.GEOJSON").write_text(json.dumps(grid_area(3, 2)))

    def run(*options):
        return asyncio.to_thread(mapledger, "project", "create", path, *options, database_url=database.url)

    shown = await run("--preview", "--zoom", ZOOM)
    assert shown.stdout.startswith(f"Tasks: 6\nZoom: {ZOOM}\nArea: 1.98"), shown
    assert tuple(await database.one(COUNTS)) == (0, 0, 0)
    created = await run("--name", "Flood", "--zoom", ZOOM, "--private", "--draft", "--description", "Roads")
    assert created.stdout == "1\n" and "Reading the area" in created.stderr
    project = "SELECT p.name, description, private, status::text, u.name FROM projects p, users u"
    assert tuple(await database.one(text(project))) == ("Flood", "Roads", True, "DRAFT", "Command line")
    assert tuple(await database.one(COUNTS)) == (1, 6, 1)


async def test_the_command_acts_only_as_an_existing_creator(database):
    admin = await ensure_user(database, "Ann", admin=True)
    await ensure_user(database, "Bob")
    assert await find_creator(database, "ann") == admin
    for name, code in [("Bob", "FORBIDDEN"), ("Cat", "NOT_FOUND")]:
        with refused(code):
            await find_creator(database, name)


@needs_samples
@pytest.mark.parametrize(
    ("name", "km2"),
    [
        ("bukavu.kml", 0.1179),
        ("hole_3d.kml", 0.003378),
        ("antimeridian_uncut.json", 2_360_344),
        ("districts_state_plane.zip", 20_955.4),
        ("qgis_shapefile.zip", 11_972_708),
    ],
)
async def test_sample_files(database, name, km2):
    area = await read_area_file(name, (SAMPLES / name).read_bytes())
    assert (await preview_project(database, area)).area_km2 == pytest.approx(km2, rel=0.005)
    await create_project(database, await ensure_user(database, "admin", admin=True), name, area)
    assert sum(task.km2 for task in await database.rows(TASKS)) == pytest.approx(km2, rel=0.005)


@needs_samples
async def test_the_sample_file_in_metres_is_refused():
    with refused("INVALID_INPUT") as caught:
        await read_area_file("a.geojson", (SAMPLES / "metres_without_crs.geojson").read_bytes())
    assert "CRS" in caught.value.message
