import pytest
import shapely

from db import ensure_user
from db.core.errors import Refusal
from db.geometry.tasks.layout import Layout, plan_tasks
from db.locations.edit import load_locations
from tests.support.area_files import OTHER, SQUARE, assert_covers, read, shapefile, write, zipped

WARDS = [shapely.box(30, 1, 30.005, 1.01), shapely.box(30.005, 1, 30.01, 1.01)]


def task_count(area):
    return len(plan_tasks(area, Layout.FEATURES, None, True).shapes)


async def test_stacked_levels_need_a_choice_only_where_it_changes_the_tasks(tmp_path):
    files = shapefile(tmp_path, [SQUARE], "adm0") | shapefile(tmp_path, WARDS, "adm1")
    download = zipped({f"levels/{name}": content for name, content in files.items()})
    area = await read(download)
    assert_covers(area, SQUARE)
    assert plan_tasks(area, Layout.GRID, 15, True).zoom == 15
    with pytest.raises(Refusal, match=r"'levels/adm0.shp' \(1\), 'levels/adm1.shp' \(2\)"):
        task_count(area)
    for name in ("ADM1", "levels/adm1.shp"):
        assert task_count(await read(download, name)) == 2
    with pytest.raises(Refusal, match=r"no layer 'adm2'. It has 'levels/adm0.shp', 'levels/adm1.shp'"):
        await read(download, "adm2")


async def test_stacked_levels_are_not_loaded_as_locations_of_one_kind(database, tmp_path):
    write(path := tmp_path / "a.gpkg", [SQUARE], layer="country", columns={"name": ["Whole"]})
    write(path, WARDS, layer="wards", columns={"name": ["West", "East"]})
    admin = await ensure_user(database, "admin", admin=True)
    with pytest.raises(Refusal, match=r"'country' \(1\), 'wards' \(2\)"):
        await load_locations(database, admin, await read(path.read_bytes()), "name", "ward")
    loaded = await load_locations(database, admin, await read(path.read_bytes(), "wards"), "name", "ward")
    assert [location.name for location in loaded] == ["West", "East"]


async def test_a_layer_within_another_needs_a_choice_for_any_layout(tmp_path):
    write(path := tmp_path / "a.gpkg", [SQUARE], layer="country")
    write(path, WARDS[:1], layer="ward")
    with pytest.raises(Refusal, match=r"'country' \(1\), 'ward' \(1\)"):
        await read(path.read_bytes())
    packed = zipped({"a.gpkg": path.read_bytes()})
    for content, name in [(path.read_bytes(), "ward"), (packed, "ward"), (packed, "a.gpkg/ward")]:
        assert_covers(await read(content, name), WARDS[0])


async def test_copies_count_once_and_neighbours_all_count(tmp_path):
    columns = {"n": [1, 2]}
    copy = write(tmp_path / "copy.geojson", WARDS, columns=columns).read_bytes()
    beside = shapely.to_geojson(shapely.box(30.009, 1, 30.02, 1.01))
    files = shapefile(tmp_path, WARDS, columns=columns) | {"copy.geojson": copy, "beside.geojson": beside}
    assert task_count(await read(zipped(files))) == 3


async def test_files_that_are_not_chosen_are_not_read():
    assert_covers(await read(zipped({"a.geojson": "{", "b.geojson": shapely.to_geojson(OTHER)}), "b"), OTHER)
