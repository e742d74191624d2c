import json
import math
import random

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from db.core.errors import ErrorCode, Refusal
from db.geometry import cleaning
from db.geometry.formats.geojson import read_geojson


def ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


def multipolygon(*rings):
    return {"type": "MultiPolygon", "coordinates": [[each] for each in rings]}


def feature(geometry, properties=None):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(*features):
    return {"type": "FeatureCollection", "features": list(features)}


def geometries(*members):
    return {"type": "GeometryCollection", "geometries": list(members)}


def with_crs(name):
    return {**SQUARE, "crs": {"type": "name", "properties": {"name": name}}}


def nested(wrap, value, depth):
    for _ in range(depth):
        value = wrap(value)
    return value


def refusal(value):
    with pytest.raises(Refusal) as caught:
        read_geojson(value)
    assert caught.value.field == "area"
    assert "\0" not in caught.value.message
    assert len(caught.value.message.encode()) < 3000
    return caught.value


SQUARE = polygon(ring(1, 1, 3, 3))
POINT = {"type": "Point", "coordinates": [50, 50]}

SAME_SQUARE = {
    "geometry": SQUARE,
    "feature": feature(SQUARE),
    "text with a byte-order mark": "\ufeff" + json.dumps(SQUARE),
    "strays": collection(feature(None), feature(POINT), feature(SQUARE), feature(polygon())),
    "geometry collection": geometries(POINT, geometries(SQUARE)),
    "closed line": {"type": "LineString", "coordinates": ring(1, 1, 3, 3)},
    "closed and open lines": {"type": "MultiLineString", "coordinates": [ring(1, 1, 3, 3), ring(5, 5, 6, 6)[:-1]]},
    "clockwise": polygon(ring(1, 1, 3, 3)[::-1]),
    "unclosed": polygon(ring(1, 1, 3, 3)[:-1]),
    "altitudes": polygon([[*position, 12.5] for position in ring(1, 1, 3, 3)]),
    "drawn twice": polygon(ring(1, 1, 3, 3) * 2),
    "spike": polygon([[1, 1], [3, 1], [9, 1], [3, 1], [3, 3], [1, 3]]),
    "overlapping parts": multipolygon(ring(1, 1, 2.5, 3), ring(2, 1, 3, 3)),
    "many overlapping parts": multipolygon(*(ring(1 + n / 128, 1, 2 + n / 128, 3) for n in range(129))),
    "panned east": polygon(ring(361, 1, 363, 3)),
    "panned west": polygon(ring(-719, 1, -717, 3)),
    "CRS84": with_crs("urn:ogc:def:crs:OGC:1.3:CRS84"),
    "EPSG": with_crs("EPSG:4326"),
    "EPSG as a URN": with_crs("urn:ogc:def:crs:EPSG::4326"),
    "empty array for properties": feature(SQUARE, []),
}


@pytest.mark.parametrize("value", SAME_SQUARE.values(), ids=SAME_SQUARE)
def test_every_spelling_gives_the_same_square(value):
    area = read_geojson(value)
    [shape] = area.shapes
    for geometry in (area.outline, shape.geometry):
        [part] = geometry.geoms
        assert part.equals(shapely.box(1, 1, 3, 3))
        assert part.exterior.is_ccw and not part.has_z
    assert (area.bbox, shape.properties) == ((1, 1, 3, 3), {})


def test_features_keep_their_order_and_properties():
    first, second = {"name": "Sèvè 🌍", "tags": [1, None]}, {"name": "b"}
    area = read_geojson(collection(feature(polygon(ring(2, 2, 5, 5)), first), feature(None), feature(SQUARE, second)))
    assert [(shape.geometry.area, shape.properties) for shape in area.shapes] == [(9, first), (4, second)]
    assert area.outline.area == 12


REPAIRS = {
    "bow tie": (polygon([[0, 0], [2, 2], [2, 0], [0, 2]]), 2),
    "loop over itself": (polygon([[0, 0], [3, 0], [3, 3], [1, 3], [1, 1], [4, 1], [4, 2], [0, 2]]), 9),
    "hole": (polygon(ring(0, 0, 4, 4), ring(1, 1, 2, 2)), 15),
    "hole listed first": (polygon(ring(1, 1, 2, 2), ring(0, 0, 4, 4)), 15),
    "hole over the edge": (polygon(ring(0, 0, 4, 4), ring(2, 1, 5, 2)), 14),
    "island listed as a hole": (polygon(ring(0, 0, 4, 4), ring(5, 5, 6, 6)), 17),
    "outer ring listed twice": (polygon(ring(0, 0, 4, 4), ring(0, 0, 4, 4)), 16),
    "keyhole": (polygon([*ring(0, 0, 4, 4), *ring(1, 1, 2, 2)[::-1]]), 15),
}


@pytest.mark.parametrize(("value", "size"), REPAIRS.values(), ids=REPAIRS)
def test_repair_drops_no_part(value, size):
    outline = read_geojson(value).outline
    assert outline.is_valid
    assert outline.area == pytest.approx(size)


ACROSS = (170, 0, -170, 10)
# The great circle from 170° to -170° at 10° north meets 180° here, which adds a triangle to the box.
PEAK = math.degrees(math.atan(math.tan(math.radians(10)) / math.cos(math.radians(10))))
HOLE_PEAK = math.degrees(math.atan(math.tan(math.radians(2)) / math.cos(math.radians(5))))
ARCHED, ARCHED_SIZE = (170, 0, -170, PEAK), 200 + 10 * (PEAK - 10)
MERIDIAN = {
    "jumps": (polygon(ring(170, 0, -170, 10)), ARCHED_SIZE, ARCHED),
    "jumps west": (polygon(ring(-170, 0, 170, 10)), ARCHED_SIZE, ARCHED),
    "hole that jumps": (
        polygon(ring(170, 0, -170, 10), [[-175, 2], [175, 2], [180, 4]]),
        ARCHED_SIZE - 5 * (4 - HOLE_PEAK),
        ARCHED,
    ),
    "hole on the far side": (
        polygon(ring(170, 0, -170, 10), ring(-175, 2, -174, 4)),
        ARCHED_SIZE - 2,
        ARCHED,
    ),
    "runs past": (polygon(ring(170, 0, 190, 10)), 200, ACROSS),
    "runs past in the west": (polygon(ring(-190, 0, -170, 10)), 200, ACROSS),
    "already cut": (multipolygon(ring(170, 0, 180, 10), ring(-180, 0, -170, 10)), 200, ACROSS),
    "vertices on both sides of the seam": (
        polygon([[170, 0], [180, 0], [-180, 0], [-170, 0], [-170, 10], [-180, 10], [180, 10], [170, 10]]),
        200,
        ACROSS,
    ),
    "wholly past": (polygon(ring(-200, 0, -190, 10)), 100, (160, 0, 170, 10)),
    "ends on the meridian": (polygon(ring(170, 0, 180, 10)), 100, (170, 0, 180, 10)),
    "band": (polygon(ring(-180, 0, 180, 10)), 3600, (-180, 0, 180, 10)),
    "band with a hole": (polygon(ring(-180, 0, 180, 10), ring(170, 1, 171, 2)), 3599, (-180, 0, 180, 10)),
    "band with a middle vertex": (
        polygon([[-180, 0], [10, 0], [180, 0], [180, 10], [10, 10], [-180, 10]]),
        3600,
        (-180, 0, 180, 10),
    ),
    "more than the world": (polygon(ring(-200, 0, 200, 10)), 3600, (-180, 0, 180, 10)),
    "one long edge": (polygon([[-100, 0], [100, 0], [0, 10]]), 1000, (-100, 0, 100, 10)),
}


@pytest.mark.parametrize(("value", "size", "bbox"), MERIDIAN.values(), ids=MERIDIAN)
def test_areas_at_180_degrees(value, size, bbox):
    area = read_geojson(value)
    west, _, east, _ = area.outline.bounds
    assert area.outline.is_valid and -180 <= west < east <= 180
    assert (area.outline.area, *area.bbox) == pytest.approx((size, *bbox))


INVALID = {
    "not JSON": ("{", "not valid JSON"),
    "nothing": (None, "GeoJSON object"),
    "no features": (collection(), "no polygon"),
    "a point": (POINT, "no polygon"),
    "flat": (polygon([[0, 0], [1, 1], [2, 2]]), "lie on a line"),
    "metres": (polygon(ring(500_000, 4e6, 501_000, 4.1e6)), "cannot be degrees"),
    "lines in metres": ({"type": "LineString", "coordinates": [[5e5, 4e6], [6e5, 4e6]]}, "cannot be degrees"),
    "swapped": (polygon(ring(10, 120, 11, 121)), "Longitude must come first"),
    "other CRS": (with_crs("urn:ogc:def:crs:EPSG::3857"), "3857"),
    "CRS that ends alike": (with_crs("EPSG:24326"), "24326"),
    "NaN": (polygon(ring(0, 0, math.nan, 1)), "must be numbers"),
    "boolean": (polygon(ring(0, 0, True, 1)), "must be numbers"),
    "string": (polygon(ring(0, 0, "1", 1)), "must be numbers"),
    "endless integer": (polygon(ring(0, 0, 10**5000, 1)), "must be numbers"),
    "too shallow": (polygon(*ring(0, 0, 1, 1)), "must be numbers"),
    "unknown type": (collection(feature(SQUARE), {"type": "Circle\0\ud800"}), "Feature 2: "),
    "round a pole": (polygon([[0, 80], [120, 80], [-120, 80]]), "pole"),
    "deep text": ("[" * 100_000, "nested"),
    "deep collections": (nested(geometries, SQUARE, 2000), "nested"),
    "deep properties": (feature(SQUARE, nested(lambda value: {"a": value}, 1, 2000)), "nested"),
    "NUL in a key": (feature(SQUARE, {"a\0": 1}), "NUL"),
    "lone surrogate": (feature(SQUARE, {"a": ["\ud800"]}), "surrogate"),
    "NaN property": (feature(SQUARE, {"a": math.nan}), "NaN"),
    "text for properties": (feature(SQUARE, "a"), "must be an object"),
}


@pytest.mark.parametrize(("value", "cause"), INVALID.values(), ids=INVALID)
def test_bad_input_is_refused_with_its_cause(value, cause):
    error = refusal(value)
    assert error.code == ErrorCode.INVALID_INPUT
    assert cause in error.message


def test_limits(monkeypatch):
    points = random.Random(1)
    for value, cause in [
        (polygon([[points.random(), points.random()] for _ in range(5000)]), "cross each other"),
        (multipolygon(*[ring(0, 0, 1, 1)] * 3000), "rings lie over"),
        (polygon(ring(0, 0, 9, 9) * 12_000, *[[[1, 1], [2, 1], [2, 2]]] * 17_000), "too many holes"),
        (feature(SQUARE, {"a": "é" * 50_000}), "bytes of properties"),
    ]:
        error = refusal(value)
        assert error.code == ErrorCode.TOO_LARGE and cause in error.message
    monkeypatch.setattr(cleaning, "MAX_VERTICES", 5)
    assert read_geojson(SQUARE).outline.area == 4
    assert refusal(geometries(SQUARE, POINT)).code == ErrorCode.TOO_LARGE


def test_many_overlapping_and_touching_parts_unite_exactly():
    numbers = random.Random(3)
    boxes = [ring(x := numbers.randrange(60), y := numbers.randrange(30), x + 2, y + 1) for _ in range(500)]
    outline = read_geojson(multipolygon(*boxes)).outline
    assert outline.is_valid
    assert outline.equals(shapely.union_all(shapely.polygons(boxes)))


longitudes = st.sampled_from([-540, -190, -180, -170, 0, 0.1, 5, 170, 180, 190]) | st.floats(-400, 400)
rings = st.lists(st.tuples(longitudes, st.integers(-3, 3) | st.floats(-90, 90)), min_size=3, max_size=8)


@given(st.lists(st.lists(rings, min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_rings_give_a_valid_area_or_a_refusal(coordinates):
    try:
        area = read_geojson({"type": "MultiPolygon", "coordinates": coordinates})
    except Refusal as error:
        assert error.code == ErrorCode.INVALID_INPUT
        return
    for geometry in (area.outline, area.shapes[0].geometry):
        assert geometry.is_valid and geometry.area > 0
        assert shapely.box(-180, -90, 180, 90).covers(geometry.envelope)
