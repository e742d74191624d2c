import math
import random
import re
from itertools import islice

import numpy as np
import pytest
import shapely
from sqlalchemy import text

from db.core.errors import ErrorCode, Refusal
from db.geometry.area import polygons_of
from db.geometry.formats.geojson import read_geojson
from db.geometry.tasks import layout
from db.geometry.tasks.layout import MAX_TASKS, Layout, insert_tasks, plan_tasks
from db.geometry.tasks.preview import preview_tasks
from db.geometry.tasks.split import split_shape
from db.geometry.tiles import Tile, tile_counts
from tests.support.paths import SHARED_SAMPLES
from tests.support.shapes import assert_partition, corner, tile_box

SAMPLES = SHARED_SAMPLES / "areas"

NEW_PROJECT = text("""
    WITH manager AS (INSERT INTO users (name) VALUES (gen_random_uuid()) RETURNING id)
    INSERT INTO projects (name, description, lock_seconds, status, private, area, bbox, created_by)
    SELECT 'Grid', '', 60, 'PUBLISHED', false, ST_GeomFromWKB(:area, 4326), :bbox, id FROM manager
    RETURNING id
""")
TASKS = text("""
    SELECT number, x, y, zoom, properties, ST_AsBinary(geometry) AS wkb,
        ST_Area(geometry::geography) / 1e6 AS km2
    FROM tasks WHERE project_id = :project ORDER BY number
""")


def area_of(geometry):
    return read_geojson(shapely.geometry.mapping(geometry))


def geometries(tasks):
    return [shapely.from_wkb(task.wkb) for task in tasks]


def refusal(area, zoom, kind=Layout.GRID):
    with pytest.raises(Refusal) as caught:
        plan_tasks(area, kind, zoom, True)
    return caught.value


@pytest.fixture
def lay(database):
    async def lay(area, zoom, clip=True, kind=Layout.GRID):
        async with database.transaction() as transaction:
            project = await transaction.value(NEW_PROJECT, area=area.outline.wkb, bbox=list(area.bbox))
            count = await insert_tasks(transaction, project, plan_tasks(area, kind, zoom, clip))
        tasks = await database.rows(TASKS, project=project)
        assert [task.number for task in tasks] == list(range(1, count + 1))
        return tasks

    return lay


async def test_whole_tiles_make_no_hairlines_however_they_were_rounded(lay):
    block = tile_box(19001, 15003, 15, 4, 4)
    for decimals in (15, 9, 7):
        rounded = shapely.transform(block, lambda points, decimals=decimals: points.round(decimals))
        for clip in (True, False):
            tasks = await lay(area_of(rounded), 15, clip)
            assert [(task.x, task.y, task.zoom, task.properties) for task in tasks] == [
                (x, y, 15, None) for y in range(15003, 15007) for x in range(19001, 19005)
            ]
            assert_partition(geometries(tasks), block, tolerance=1e-5)


@pytest.mark.parametrize(("reach", "columns"), [(2e-5, [19001]), (0.019, [19001]), (0.021, [19001, 19002])])
async def test_a_piece_under_2_percent_joins_its_neighbour(lay, database, reach, columns):
    area = area_of(tile_box(19001, 15003, 15, 1 + reach))
    tasks = await lay(area, 15)
    assert [task.x for task in tasks] == columns
    assert_partition(geometries(tasks), area.outline)
    assert (await preview_tasks(database, area, plan_tasks(area, Layout.GRID, 15, True))).task_count == len(columns)
    assert len(await lay(area, 15, clip=False)) == 2


async def test_a_sliver_takes_the_longest_edge_and_a_corner_follows(lay):
    tasks = await lay(area_of(tile_box(19001, 15003, 15, 2.01, 1.01)), 15)
    assert [(task.x, task.y) for task in tasks] == [(19001, 15003), (19002, 15003)]
    assert_partition(geometries(tasks)[1:], tile_box(19002, 15003, 15, 1.01, 1.01))


async def test_a_small_island_is_one_task_of_its_own(lay):
    near, on_a_corner = tile_box(19002.001, 15003.5, 15, 0.01, 0.01), tile_box(19004.99, 15004.99, 15, 0.02, 0.02)
    shapes = [tile_box(19001, 15003, 15), near, on_a_corner]
    for task, shape in zip(geometries(await lay(area_of(shapely.union_all(shapes)), 15)), shapes, strict=True):
        assert_partition([task], shape, tolerance=1e-7)


async def test_a_thin_strip_does_not_become_one_long_task(lay):
    area = area_of(tile_box(19001, 15003.5, 15, 60, 0.008))
    tasks = geometries(await lay(area, 15))
    assert 10 <= len(tasks) <= 20
    assert_partition(tasks, area.outline, tolerance=1e-7)


async def test_cells_that_only_touch_are_no_tasks(lay):
    holed = tile_box(100, 100, 10, 3, 3) - tile_box(101, 101, 10)
    assert [(task.x, task.y) for task in await lay(area_of(holed), 10, clip=False)] == [
        (x, y) for y in range(100, 103) for x in range(100, 103) if (x, y) != (101, 101)
    ]


async def test_the_grid_matches_a_test_of_every_tile(lay):
    numbers = random.Random(7)
    tiles = {(x, y): tile_box(x, y, 12) for y in range(900, 912) for x in range(500, 512)}
    for turn in range(24):
        pick = numbers.randint if turn % 2 else numbers.uniform
        ring = [corner(pick(500, 512), pick(900, 912), 12) for _ in range(numbers.randint(4, 9))]
        area = read_geojson({"type": "Polygon", "coordinates": [ring]})
        expected = [key for key, box in tiles.items() if area.outline.intersects(box.buffer(-6e-8))]
        assert next(islice(tile_counts(area.outline), 12, None)) == len(expected)
        clipped, whole = await lay(area, 12), await lay(area, 12, clip=False)
        assert [(task.x, task.y) for task in whole] == expected
        for key, square in zip(expected, geometries(whole), strict=True):
            assert_partition([square], tiles[key])
        pieces = dict(zip([(task.x, task.y) for task in clipped], geometries(clipped), strict=True))
        assert_partition(list(pieces.values()), area.outline, tolerance=1e-7)
        assert list(pieces) == [key for key in expected if key in pieces]
        for key in expected:
            if (ground := area.outline & tiles[key]).area >= 0.02 * tiles[key].area:
                assert (polygons_of(ground) - pieces[key]).area < 1e-9 * ground.area
        for (x, y), piece in pieces.items():
            if piece.area < 0.0199 * tiles[x, y].area:
                assert all((piece & other).length < 1e-9 for other in pieces.values() if other is not piece)
            if not tiles[x, y].buffer(1e-11).covers(piece):
                assert_partition([each.geometry for each in split_shape(piece, Tile(x, y, 12))], piece)


async def test_a_grid_across_180_degrees(lay):
    area = area_of(shapely.box(179.9, -17.1, 180.1, -17))
    tasks = await lay(area, 10)
    assert [(task.x, task.y) for task in tasks] == [(0, 561), (1023, 561)]
    assert_partition(geometries(tasks), area.outline)


async def test_scattered_and_thin_areas_cost_only_their_tasks(lay):
    far_apart = tile_box(1000, 90_000, 18, 2) | tile_box(200_000, 150_000, 18)
    assert len(await lay(area_of(far_apart), 18)) == 3
    road = area_of(shapely.LineString([(0.1, 0.1), (45, 40)]).buffer(1e-4))
    tasks = await lay(road, 12)
    assert 20 < len(tasks) < 200
    assert sum(piece.area for piece in geometries(tasks)) == pytest.approx(road.outline.area)


async def test_one_task_per_feature(lay):
    shapes = [shapely.box(5, 5, 6, 6), shapely.box(0, 0, 1, 1) | shapely.box(2, 2, 3, 3)]
    properties = [{"name": 'l\'île \\ "🌍" :x %s', "homes": [1.5, None]}, {}]
    features = [
        {"type": "Feature", "geometry": shapely.geometry.mapping(shape), "properties": values}
        for shape, values in zip(shapes, properties, strict=True)
    ]
    area = read_geojson({"type": "FeatureCollection", "features": features})
    tasks = await lay(area, 15, kind=Layout.FEATURES)
    assert [(task.x, task.y, task.zoom, task.properties) for task in tasks] == [
        (None, None, None, values) for values in properties
    ]
    assert all(shapely.equals(geometries(tasks), shapes))


async def test_the_insert_enforces_the_limit_itself(lay, database, monkeypatch):
    monkeypatch.setattr(layout, "MAX_TASKS", 15)
    monkeypatch.setattr(layout, "_check_grid_size", lambda outline, zoom: None)
    with pytest.raises(Refusal) as caught:
        await lay(area_of(tile_box(100, 100, 10, 4, 4)), 10)
    assert caught.value.code == ErrorCode.TOO_LARGE
    assert await database.value(text("SELECT count(*) FROM tasks")) == 0


async def test_an_area_that_is_only_a_hairline_is_refused(lay):
    with pytest.raises(Refusal, match="too thin"):
        await lay(area_of(shapely.box(0, 1, 1e-8, 2)), 10)


@pytest.mark.parametrize(("tiles", "zoom"), [(0.1, 18), (4, 17), (14, 15), (40, 15), (160, 13)])
def test_the_zoom_suits_the_area(tiles, zoom):
    area = area_of(tile_box(19008, 15008, 15, tiles, tiles))
    assert plan_tasks(area, Layout.GRID, None, True).zoom == zoom


@pytest.mark.parametrize("zoom", [-1, 23, True, 15.5])
def test_a_bad_zoom_is_refused(zoom):
    error = refusal(area_of(shapely.box(0, 0, 1, 1)), zoom)
    assert (error.code, error.field) == (ErrorCode.INVALID_INPUT, "zoom")


def test_the_limit_is_exact():
    full = tile_box(19001, 15003, 15, 500, 400)
    assert MAX_TASKS == 500 * 400
    assert plan_tasks(area_of(full), Layout.GRID, 15, True).zoom == 15
    error = refusal(area_of(full | tile_box(100, 100, 15)), 15)
    assert error.code == ErrorCode.TOO_LARGE and "Zoom 14 would fit" in error.message


def test_a_request_far_beyond_the_limit_gets_an_estimate_and_a_zoom():
    error = refusal(area_of(tile_box(16, 14, 5)), 22)
    estimate = int(re.search(r"about ([\d,]+) tasks", error.message)[1].replace(",", ""))
    assert estimate == pytest.approx(4**17, rel=0.01)
    assert error.code == ErrorCode.TOO_LARGE and "Zoom 13 would fit" in error.message


def test_an_endless_outline_is_refused():
    comb = shapely.MultiPolygon([shapely.box(0, n * 1e-6, 170, n * 1e-6 + 5e-7) for n in range(70)])
    assert "tiles long" in refusal(area_of(comb), 15).message


def test_polar_areas_are_not_trimmed():
    area = area_of(shapely.box(0, 84, 1, 86))
    assert "85.05°" in refusal(area, 8).message
    assert plan_tasks(area, Layout.FEATURES, None, True).zoom is None


def square_kilometres(outline):
    """By an equal-area projection of the WGS84 ellipsoid."""
    radius, eccentricity = 6378.137, 0.0818191908426

    def project(longitude, latitude):
        sine = eccentricity * math.sin(math.radians(latitude))
        height = (1 - eccentricity**2) / eccentricity * (sine / (1 - sine**2) + math.atanh(sine)) / 2
        return radius * math.radians(longitude), radius * height

    dense = outline.segmentize(0.1)
    return shapely.transform(dense, lambda points: np.array([project(*point) for point in points])).area


@pytest.mark.skipif(not SAMPLES.exists(), reason="the sample areas are absent")
@pytest.mark.parametrize(
    ("name", "zoom", "km2"),
    [
        ("with_altitude.geojson", None, 2109.2),
        ("kenya_bare_multipolygon.json", None, 3171.4),
        ("many_polygons.geojson", None, 275.73),
        ("self_intersecting.geojson", None, 8.403),
        ("gambia.geojson", 15, 12_980.7),
        ("fiji.geojson", None, 19_318.8),
        ("antimeridian_uncut.json", None, 2_360_344),
    ],
)
async def test_sample_areas(lay, name, zoom, km2):
    area = read_geojson((SAMPLES / name).read_text())
    assert square_kilometres(area.outline) == pytest.approx(km2, rel=0.005)
    tasks = await lay(area, zoom)
    assert sum(task.km2 for task in tasks) == pytest.approx(km2, rel=0.005)
    assert all(shapely.is_valid(geometries(tasks)))


@pytest.mark.skipif(not SAMPLES.exists(), reason="the sample areas are absent")
def test_the_sample_in_metres_is_refused():
    with pytest.raises(Refusal, match="cannot be degrees"):
        read_geojson((SAMPLES / "metres_without_crs.geojson").read_text())
