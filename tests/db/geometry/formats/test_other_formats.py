import asyncio
import json

import numpy as np
import pyproj
import pytest
import shapely

from db.geometry.formats.reading import read_area
from db.projects.create import preview_project
from tests.support.area_files import (
    OTHER,
    SQUARE,
    assert_covers,
    assert_refused,
    projected,
    properties,
    read,
    write,
    zipped,
)
from tests.support.paths import SHARED_SAMPLES

HOLE = shapely.box(30.002, 1.002, 30.008, 1.008)
ISLAND = shapely.box(30.004, 1.004, 30.006, 1.006)
WARD = (SQUARE - HOLE) | ISLAND | OTHER
UTM = "EPSG:32636"


def ring(polygon):
    return [list(position) for position in polygon.exterior.coords]


def encoded(document):
    return json.dumps(document).encode()


async def assert_ward(*files):
    for area in await asyncio.gather(*map(read, files)):
        assert_covers(area, WARD)
        assert properties(area) == [{"name": "Sèvè"}]


async def test_geojson_sequences():
    lines = [
        json.dumps({"type": "Feature", "properties": {"n": n}, "geometry": shape.__geo_interface__})
        for n, shape in enumerate([SQUARE - HOLE, OTHER])
    ]
    separated = "".join(f"\x1e{line}\n" for line in lines)
    files = ["\r\n\r\n".join(lines).encode("utf-8-sig"), separated.encode(), zipped({"a.geojsonl": "\n".join(lines)})]
    for area in await asyncio.gather(*map(read, files), read_area(separated)):
        assert_covers(area, (SQUARE - HOLE) | OTHER)
        assert properties(area) == [{"n": 0}, {"n": 1}]
    await assert_refused([("\n".join(lines).encode()[:-9], "line 2")])


async def test_esri_json():
    def rings(crs):
        outer = [ring(projected(shape, crs))[::-1] for shape in (SQUARE, OTHER, ISLAND)]
        return {"rings": [*outer, ring(projected(HOLE, crs))]}

    def feature_set(crs, reference, **more):
        features = [{"attributes": {"name": "Sèvè"}, "geometry": rings(crs)}, {"attributes": {}, "geometry": None}]
        return encoded({"spatialReference": reference, "features": features} | more)

    await assert_ward(
        feature_set(3857, {"wkid": 102100}),
        feature_set(3857, {"wkid": "3857", "latestWkid": None}),
        feature_set(UTM, {"wkid": 32636.0}),
        feature_set(UTM, {"wkt": pyproj.CRS(UTM).to_wkt("WKT1_ESRI")}),
        encoded({"attributes": {"name": "Sèvè"}, "geometry": rings(UTM) | {"spatialReference": {"wkid": 32636}}}),
    )
    dated = {
        "fields": [{"name": "on", "type": "esriFieldTypeDate"}],
        "features": [{"attributes": {"on": 86_400_000}, "geometry": rings(4326)}],
    }
    assert properties(await read(encoded(dated))) == [{"on": "1970-01-02T00:00:00Z"}]
    await assert_refused(
        [
            (feature_set(4326, None, exceededTransferLimit=True), "one page"),
            (feature_set(4326, {"wkt": "+init=other:1"}), "other files"),
            (encoded({"features": [{"geometry": {"curveRings": []}}]}), "curves"),
            (encoded({"rings": [[[0, 0], [1, "x"], [1, 1]]]}), "must be numbers"),
        ]
    )


async def test_topojson():
    def arc(positions):
        return np.diff(np.rint((np.array(positions) - (30, 1)) * 1000).astype(int), axis=0, prepend=0).tolist()

    def topology(arcs):
        halves = [ring(SQUARE)[:3], ring(SQUARE)[2:][::-1]]
        ward = {"type": "MultiPolygon", "arcs": arcs, "properties": {"name": "Sèvè"}}
        document = {
            "type": "Topology",
            "transform": {"scale": [0.001, 0.001], "translate": [30, 1]},
            "arcs": [arc(each) for each in [*halves, ring(HOLE), ring(ISLAND), ring(OTHER)]],
            "objects": {
                "pin": {"type": "Point", "coordinates": [1, 1]},
                "gone": {"type": "Polygon", "arcs": []},
                "ward": ward,
            },
        }
        return encoded(document)

    await assert_ward(topology([[[0, -2], [2]], [[3]], [[4]]]))
    await assert_refused([(topology([[[0, 7]]]), "cannot hold 7")])
    metres = {
        "type": "Topology",
        "crs": {"type": "name", "properties": {"name": UTM}},
        "arcs": [ring(projected(SQUARE, UTM))],
        "objects": {"a": {"type": "Polygon", "arcs": [[0]]}},
    }
    assert_covers(await read(encoded(metres)), SQUARE)


async def test_flatgeobuf(tmp_path):
    systems = ["EPSG:4326", UTM, pyproj.CRS("+proj=tmerc +lon_0=30.2 +datum=WGS84").to_wkt()]
    columns = {"name": np.array(["Sèvè"], object)}
    files = [write(tmp_path / "a.fgb", [projected(WARD, crs)], crs, columns).read_bytes() for crs in systems]
    await assert_ward(*files)
    naming_a_file = files[2].replace(b"CONVERSION[", b"GEOIDMODEL[")
    await assert_refused([(files[0][:-20], "damaged"), (files[0][:30], "damaged"), (naming_a_file, "other files")])


def osm(ways, more=""):
    """As JOSM saves new objects, but with the nodes last, as Overpass gives them."""
    nodes, body = {}, ""
    for number, (positions, attributes) in enumerate(ways, 1):
        points = "".join(f"<nd ref='{nodes.setdefault(tuple(each), -len(nodes) - 1)}'/>" for each in positions)
        body += f"<way id='{-number}' {attributes}>{points}</way>"
    points = "".join(f"<node id='{number}' lon='{x}' lat='{y}'/>" for (x, y), number in nodes.items())
    return f"<osm version='0.6'>{more}{body}{points}</osm>".encode()


def relation(ways, **tags):
    members = "".join(f"<member type='way' ref='{-way}' role=''/>" for way in ways)
    tagged = "".join(f"<tag k='{key}' v='{value}'/>" for key, value in ({"type": "boundary"} | tags).items())
    return f"<relation id='-1'>{members}<member type='node' ref='9' role='label'/>{tagged}</relation>"


async def test_osm_xml():
    lines = [ring(SQUARE)[:3], ring(SQUARE)[2:][::-1], ring(HOLE), ring(ISLAND), ring(OTHER.segmentize(1e-5))]
    ways = [(line, "") for line in lines] + [(ring(shapely.box(5, 5, 6, 6)), "action='delete'")]
    area = await read(osm(ways, relation(range(1, 6), name="Sèvè")))
    assert_covers(area, WARD)
    assert properties(area) == [{"type": "boundary", "name": "Sèvè"}]
    assert_covers(await read(osm([(ring(SQUARE), ""), (ring(OTHER)[:-1], "")])), SQUARE)
    halves = [shapely.box(30.002, 1.002, 30.005, 1.008), shapely.box(30.005, 1.002, 30.008, 1.008)]
    touching = [(ring(shape), "") for shape in (SQUARE, *halves)]
    assert_covers(await read(osm(touching, relation([1, 2, 3]))), SQUARE - HOLE)
    border = ring(SQUARE.segmentize(1e-5))
    stretches = [(border[start : start + 2], "") for start in range(len(border) - 1)]
    assert_covers(await read(osm(stretches, relation(range(1, len(stretches) + 1)))), SQUARE)
    levels = osm(ways[:3], relation([1, 2], admin_level=4) + relation([3], admin_level=6))
    assert_covers(await read(levels, "admin_level=6"), HOLE)
    await assert_refused(
        [
            (levels, "'admin_level=4' (1), 'admin_level=6' (1)"),
            (osm(ways, relation([1, 2, 99], name="Ward")), "lacks some ways or nodes of the relation 'Ward'"),
            (osm(ways, relation([1, 5])), "do not form rings"),
            (osm(ways).replace(b"1.002", b"1,002"), "1,002"),
        ]
    )


async def test_gpx():
    def points(tag, positions):
        return "".join(f'<{tag} lat="{y}" lon="{x}"><ele>3</ele></{tag}>' for x, y in positions)

    def gpx(*segments):
        track = "".join(f"<trkseg>{points('trkpt', segment)}</trkseg>" for segment in segments)
        return f'<gpx version="1.0"><wpt lat="5" lon="5"/><trk><name>Sèvè</name>{track}</trk><trk/></gpx>'.encode()

    await assert_ward(gpx(ring(HOLE), ring(SQUARE)[:2], [], ring(SQUARE)[2:], ring(ISLAND), [[7, 7]], ring(OTHER)))
    assert_covers(await read(f"<gpx><rte>{points('rtept', ring(SQUARE))}</rte></gpx>".encode()), SQUARE)
    await assert_refused(
        [(gpx(ring(SQUARE)[:-1]), "not closed"), (b'<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', "entities")]
    )


async def test_osmosis_polygons():
    def poly(*sections):
        rings = [name + "".join(f"\n   {x:E}\t{y:E}" for x, y in ring(shape)[:-1]) for name, shape in sections]
        return "Sèvè\n" + "\nEND\n".join([*rings, "END\n"])

    text = poly(("1", SQUARE), ("second", OTHER), ("!3", HOLE), ("4", ISLAND))
    await assert_ward(text.encode(), text.replace("\n", "\r\n").encode("utf-16"))
    assert_covers(await read(text.replace("Sèvè", "PK").encode()), WARD)
    await assert_refused(
        [
            (text.encode()[:-4], "incomplete"),
            (text.replace("\t", ",").encode(), "Line 3"),
            (text.replace("second\n", "").encode(), "ring's name"),
            ((text + text).encode(), "goes on"),
            (poly(("!1", HOLE), ("2", SQUARE)).encode(), "must come after"),
        ]
    )


@pytest.mark.skipif(not SHARED_SAMPLES.exists(), reason="the samples are absent")
async def test_the_sample_of_each_format(database):
    single = ["area.fgb", "area.gpx", "area.osm", "area.poly", "area.topojson", "esri.json"]
    counts = dict.fromkeys(single, 1) | dict.fromkeys(
        ["lines.geojsonl", "rs.geojsonseq", "same_wards_four_times.zip"], 2
    )
    folder = SHARED_SAMPLES / "formats"
    areas = await asyncio.gather(*(read((folder / name).read_bytes()) for name in counts))
    for area, count in zip(areas, counts.values(), strict=True):
        preview = await preview_project(database, area, layout="FEATURES")
        assert (preview.task_count, preview.area_km2) == (count, pytest.approx(1.2307 * count, rel=1e-3))
    assert len((await read((folder / "admin_levels.zip").read_bytes(), "adm1")).shapes) == 2
    sliver = await read((folder / "sliver.geojson").read_bytes())
    assert (await preview_project(database, sliver, zoom=16)).task_count == 1
