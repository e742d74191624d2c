import pytest

from db import ensure_user
from db.accounts.users import require_named_user
from db.geometry.formats.reading import read_area_file
from db.projects.create import create_project, preview_project
from tests.support.created import TASKS
from tests.support.paths import SHARED_SAMPLES
from tests.support.world import grid_area, refused

SAMPLES = SHARED_SAMPLES / "areas"
needs_samples = pytest.mark.skipif(not SAMPLES.exists(), reason="the sample areas are absent")


async def test_the_command_acts_only_as_an_existing_creator(database):
    admin = await ensure_user(database, "Ann", admin=True)
    await ensure_user(database, "Bob")
    assert await require_named_user(database, "ann") == admin
    with refused("NOT_FOUND"):
        await require_named_user(database, "Cat")
    with refused("FORBIDDEN"):
        await create_project(database, await require_named_user(database, "Bob"), "Flood", grid_area(1))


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
