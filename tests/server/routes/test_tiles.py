import asyncio
import json

import mapbox_vector_tile
import pyogrio.raw
import pytest
import shapely

from db import Layout, create_project, map_task, split
from db.geometry.formats.geojson import read_geojson
from db.geometry.tiles import Tile
from db.projects.edit import set_priority_area, update_project
from db.reports.exports.tiles import build_tile
from server.routes.tiles import RecentTiles
from tests.support.servers import eventually
from tests.support.world import box, grid_area, new_project

# The tile that a grid of four by four fills.
WHOLE = "14/9775/9100"


def features(response):
    assert response.status_code == 200, response.text
    layers = mapbox_vector_tile.decode(response.content, default_options={"y_coord_down": True})
    assert set(layers) <= {"tasks"}
    return {feature["id"]: feature for layer in layers.values() for feature in layer["features"]}


def shape(feature):
    return shapely.geometry.shape(feature["geometry"])


def fetch(site, project, tile=WHOLE, variant="tiles", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return site.http.get(f"{site.url}/projects/{project}/{variant}/{tile}.mvt", headers=headers)


async def test_a_tile_holds_the_tasks_of_its_project(site, tmp_path):
    admin = (await site.client("admin")).user
    project, _ = [await new_project(site.database, 4, 4) for _ in range(2)]
    await set_priority_area(site.database, admin, project, read_geojson(grid_area(1)))
    await map_task(site.database, admin, project, 2)
    await split(site.database, admin, project, 2)
    await map_task(site.database, admin, project, 3)

    response = await fetch(site, project)
    found = features(response)
    assert list(found) == [1, *range(3, 21)]
    assert found[1]["properties"] == {"number": 1, "state": "TO_MAP", "priority": True}
    assert found[3]["properties"] == {"number": 3, "state": "LOCKED_FOR_MAPPING", "priority": False}
    assert shape(found[1]).equals(shapely.box(0, 0, 1024, 1024))
    assert sum(shape(feature).area for feature in found.values()) == 4096**2
    assert features(await fetch(site, project, variant="shapes"))[3]["properties"] == {"number": 3, "priority": False}
    assert features(await fetch(site, project, "14/0/0")) == {}

    file = tmp_path / "14-9775-9100.pbf"
    file.write_bytes(response.content)
    meta, _, shapes, columns = pyogrio.raw.read(file, layer="tasks")
    assert dict(zip(meta["fields"], columns, strict=True))["number"].tolist() == list(found)
    assert shapely.from_wkb(shapes[0]).bounds[0] == pytest.approx((39_100 / 2**16 - 0.5) * 40_075_016.686, abs=1)


async def test_no_task_is_lost_at_any_zoom(site):
    project = await new_project(site.database, 4, 4)
    for zoom in range(15):
        x, y = 39_100 >> 16 - zoom, 36_400 >> 16 - zoom
        found = features(await fetch(site, project, f"{zoom}/{x}/{y}"))
        assert list(found) == list(range(1, 17))
        corner = shapely.Point((39_100 / 2 ** (16 - zoom) - x) * 4096, (36_400 / 2 ** (16 - zoom) - y) * 4096)
        assert shape(found[1]).distance(corner) < 1.5
        # With y running down, this is the winding that the format asks for.
        assert all(shape(feature).area >= 1 and shape(feature).exterior.is_ccw for feature in found.values())


async def test_a_rectangle_is_drawn_as_any_other_shape_and_a_slanted_one_stays_slanted(site):
    admin = (await site.client("admin")).user
    corners = [(10.1, 50.1), (11.3, 50.1), (11.3, 51.7), (10.1, 51.7)]
    drawn = []
    for ring in (corners, [corners[0], (10.7, 50.1), *corners[1:]], [(10.7, 50.1), *corners[1:]]):
        area = shapely.geometry.mapping(shapely.Polygon(ring))
        project = (await create_project(site.database, admin, "Field", json.dumps(area), layout=Layout.FEATURES)).id
        drawn.append(shape(features(await fetch(site, project, "3/4/2"))[1]))
    rectangle, with_fifth_corner, slanted = drawn
    assert rectangle.equals(with_fifth_corner)
    assert slanted.area / rectangle.area == pytest.approx(0.75, abs=0.02)


async def test_tiles_at_180_and_at_the_pole(site):
    admin = (await site.client("admin")).user
    for width in (1, 0.0001):
        area = box(180 - width, 10, width - 180, 10 + width)
        project = (await create_project(site.database, admin, "Date line", area, layout=Layout.FEATURES)).id
        west, middle, east = [features(await fetch(site, project, f"2/{x}/1")) for x in (0, 1, 3)]
        assert middle == {} and shape(west[1]).bounds[2] < 50 and shape(east[1]).bounds[0] > 4046
        described = (await site.http.get(f"{site.url}/projects/{project}/tiles.json")).json()
        assert described["bounds"][::2] == [-180, 180] and abs(described["center"][0]) == pytest.approx(180)

    project = (await create_project(site.database, admin, "Pole", box(0, -90, 10, -80), layout=Layout.FEATURES)).id
    assert shape(features(await fetch(site, project, "0/0/0"))[1]).bounds[3] >= 4096


async def test_only_real_tiles_are_served(site):
    project = await new_project(site.database)
    for tile in ("0/1/0", "1/0/2", "23/0/0", "-1/0/0", "1/0.5/0", "2000000000/0/0", f"3/{'9' * 5_000}/0"):
        assert (await fetch(site, project, tile)).status_code == 404
    assert list(features(await fetch(site, project, f"22/{39_100 * 64 + 9}/{36_400 * 64 + 9}"))) == [1]


async def test_etags_change_with_what_a_tile_shows(site, monkeypatch):
    admin = (await site.client("admin")).user
    project = await new_project(site.database, 4, 4)
    held = {}

    async def changed():
        answers = {v: await fetch(site, project, variant=v, if_none_match=held.get(v, "")) for v in ("tiles", "shapes")}
        held.update({variant: answer.headers["etag"] for variant, answer in answers.items()})
        return [variant for variant, answer in answers.items() if answer.status_code != 304]

    assert await changed() == ["tiles", "shapes"]
    await map_task(site.database, admin, project, 1)
    assert await changed() == ["tiles"]
    await split(site.database, admin, project, 1)
    assert await changed() == ["tiles", "shapes"]
    await set_priority_area(site.database, admin, project, read_geojson(grid_area(1)))
    assert await changed() == ["tiles", "shapes"]

    packed, plain = [await fetch(site, project, accept_encoding=coding) for coding in ("br, gzip", "gzip;q=0")]
    assert (packed.headers["content-encoding"], plain.headers.get("content-encoding")) == ("gzip", None)
    assert packed.content == plain.content and packed.headers["etag"] != plain.headers["etag"]
    assert packed.headers["etag"].startswith('"') and packed.headers["vary"] == "Accept-Encoding"

    await update_project(site.database, admin, project, {"name": "Renamed"})
    monkeypatch.setattr("server.routes.tiles._RECENT", RecentTiles(0))
    monkeypatch.delattr("server.routes.tiles.build_tile")
    assert await changed() == []
    await update_project(site.database, admin, project, {"private": True})
    assert (await fetch(site, project, if_none_match=held["tiles"])).status_code == 404


@pytest.mark.parametrize("private", [False, True])
async def test_tile_json_leads_to_the_tiles(site, private):
    admin = await site.client("admin")
    project = await new_project(site.database, 4, 4, private=private)
    urls = await admin(f"{{ project(number: {project}) {{ tileJsonUrl bare: tileJsonUrl(withState: false) }} }}")
    for url in urls["project"].values():
        described = (await site.http.get(url)).json()
        assert described["tilejson"] == "3.0.0"
        assert described["bounds"] == pytest.approx(shapely.geometry.shape(grid_area(4, 4)).bounds)
        assert described["tiles"] == [url.removesuffix(".json") + "/{z}/{x}/{y}.mvt"]
        response = await site.http.get(described["tiles"][0].replace("{z}/{x}/{y}", WHOLE))
        (layer,) = described["vector_layers"]
        assert (layer["id"], set(layer["fields"])) == ("tasks", set(features(response)[1]["properties"]))
        assert response.headers["cache-control"] == ("private, no-cache" if private else "public, no-cache")


async def test_slow_tiles_leave_the_pool_to_others_and_are_built_once(site, monkeypatch):
    project = await new_project(site.database, 4, 4)
    etag = (await fetch(site, project, "0/0/0")).headers["etag"]
    builds, go_on = [], asyncio.Event()

    async def slow_build(db, *arguments):
        async with db.transaction():
            builds.append(arguments)
            await go_on.wait()
        return await build_tile(db, *arguments)

    async def building():
        return len(builds) >= 2

    monkeypatch.setattr("server.routes.tiles.build_tile", slow_build)
    requests = asyncio.gather(*(fetch(site, project) for _ in range(30)))
    await eventually(building)
    assert (await fetch(site, project, "0/0/0", if_none_match=etag)).status_code == 304
    assert await site.anonymous(f"{{ project(number: {project}) {{ name }} }}") == {"project": {"name": "Flood"}}
    go_on.set()
    assert {len(features(response)) for response in await requests} == {16}
    assert len(builds) == 2


def test_the_tile_that_was_used_longest_ago_makes_room():
    recent, tile = RecentTiles(25_000), Tile(0, 0, 0)
    for version in "abac":
        if recent.get(version, tile) is None:
            recent.keep(version, tile, bytes(10_000))
    assert [version for version in "abc" if recent.get(version, tile)] == ["a", "c"]
