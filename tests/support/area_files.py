"""Area files as other programs write them, and what reading them gives."""

import asyncio
import io
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pyogrio.raw
import pyproj
import shapely

from db.core.errors import ErrorCode, Refusal
from db.geometry.formats.reading import read_area_file

SQUARE = shapely.box(30, 1, 30.01, 1.01)
OTHER = shapely.box(30.02, 1, 30.03, 1.01)


async def read(content, layer=None):
    return await read_area_file("area", content, layer=layer)


def assert_covers(area, expected):
    assert (area.outline ^ expected).area < 1e-6 * expected.area


def properties(area):
    return [shape.properties for shape in area.shapes]


async def assert_refused(cases, code=ErrorCode.INVALID_INPUT):
    """Pairs of a file and a part of its message."""
    results = await asyncio.gather(*(read(content) for content, _ in cases), return_exceptions=True)
    for (_, cause), result in zip(cases, results, strict=True):
        assert isinstance(result, Refusal), (cause, result)
        assert cause in result.message and (result.code, result.field) == (code, "area")


def projected(geometry, crs):
    transformer = pyproj.Transformer.from_crs(4326, crs, always_xy=True)
    return shapely.transform(geometry, transformer.transform, interleaved=False)


def write(path, geometries, crs="EPSG:4326", columns=None, **options):
    columns = columns or {}
    pyogrio.raw.write(
        path,
        shapely.to_wkb(geometries),
        [np.asarray(column) for column in columns.values()],
        list(columns),
        crs=crs,
        geometry_type="Unknown",
        **options,
    )
    return path


def shapefile(folder, geometries, stem="area", **options):
    write(folder / f"{stem}.shp", geometries, **options)
    return {path.name: path.read_bytes() for path in folder.glob(f"{stem}.*")}


def altered(geopackage, script):
    with closing(sqlite3.connect(geopackage)) as connection:
        connection.executescript(script)
    return geopackage.read_bytes()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def coordinates(polygon, separator=","):
    positions = (separator.join(map(str, (x, y, 25))) for x, y in polygon.exterior.coords)
    return f"<coordinates>\n{' '.join(positions)}\n</coordinates>"


def kml_polygon(shell, *holes):
    inner = "".join(f"<LinearRing>{coordinates(hole)}</LinearRing>" for hole in holes)
    outer = f"<outerBoundaryIs><LinearRing>{coordinates(shell)}</LinearRing></outerBoundaryIs>"
    return f"<Polygon>{outer}<innerBoundaryIs>{inner}</innerBoundaryIs></Polygon>"


PLACEMARK = f"<Placemark>{kml_polygon(SQUARE)}</Placemark>"


def kml(body=PLACEMARK, prologue="", encoding="utf-8"):
    document = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>'
    return f'<?xml version="1.0" encoding="{encoding}"?>{prologue}{document}'.encode(encoding)
