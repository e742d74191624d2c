"""Turns polygons as a file holds them into a valid area, whatever the file's format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from db.core.words import say
from db.geometry.area import Area, Shape, bbox_of, invalid_area, oversized_area, polygons_of, together
from db.geometry.meridian import Ring, unwrap, wrap
from db.geometry.properties import check_properties
from db.geometry.tangles import check_tangles

MAX_VERTICES = 1_000_000
# A web map that was panned round the world keeps counting past 180°.
MAX_LONGITUDE = 900


@dataclass(frozen=True)
class RawShape:
    """One feature. Each polygon is its outer ring and then its holes."""

    polygons: list[list[Ring]]
    properties: dict[str, Any]


def check_degrees(longitude: float, latitude: float) -> None:
    """Readers call this for every position, those of points and lines included."""
    if abs(longitude) <= MAX_LONGITUDE and abs(latitude) <= 90:
        return
    if abs(longitude) <= 90 and abs(latitude) <= 180:
        raise invalid_area(
            say(
                "coordinates_swapped",
                "The coordinates ({x:.10g}, {y:.10g}) cannot be degrees. Longitude must come first, and then latitude.",
                x=float(longitude),
                y=float(latitude),
            )
        )
    raise invalid_area(
        say(
            "coordinates_not_degrees",
            "The coordinates ({x:.10g}, {y:.10g}) cannot be degrees. They may be metres, "
            "but the file names no projected coordinate system (CRS). Add its .prj or `crs`, "
            "or save it in WGS84 (EPSG:4326).",
            x=float(longitude),
            y=float(latitude),
        )
    )


def check_vertex_count(count: int) -> None:
    """Readers call this as they go, so that they stop early."""
    if count > MAX_VERTICES:
        raise oversized_area(
            say("too_many_vertices", "The area has more than {most:,} vertices. Simplify it.", most=MAX_VERTICES)
        )


def clean_area(features: Sequence[RawShape]) -> Area:
    return area_of(list(clean_shapes(features).values()))


def clean_shapes(features: Sequence[RawShape]) -> dict[int, Shape]:
    """The features that enclose something, by their index."""
    polygons, feature_of = _assemble(features)
    check_tangles(polygons)
    owners, index = np.unique(feature_of, return_inverse=True)
    geometries = np.asarray(shapely.multipolygons(polygons, indices=index))
    bounds = shapely.bounds(geometries)
    faulty = ~shapely.is_valid(geometries) | (bounds[:, 0] < -180) | (bounds[:, 2] > 180)
    for position in np.flatnonzero(faulty):
        geometries[position] = _mend(geometries[position])
    shapes = {}
    for owner, geometry, size in zip(
        owners, shapely.orient_polygons(geometries), shapely.area(geometries), strict=True
    ):
        if size > 0:
            check_properties(features[owner].properties, say("numbered_feature", "Feature {number}", number=owner + 1))
            shapes[int(owner)] = Shape(geometry, features[owner].properties)
    if not shapes:
        raise invalid_area(
            say("area_encloses_nothing", "The area has no polygon that encloses anything: its points lie on a line.")
        )
    return shapes


def area_of(shapes: Sequence[Shape]) -> Area:
    outline = _unite([shape.geometry for shape in shapes])
    return Area(tuple(shapes), outline, bbox_of(outline))


def _assemble(features: Sequence[RawShape]) -> tuple[NDArray[Any], list[int]]:
    """Every polygon, closed and continuous but not yet valid, and the feature that each belongs to."""
    rings: list[Ring] = []
    polygon_of: list[int] = []
    feature_of: list[int] = []
    for number, feature in enumerate(features):
        for polygon in feature.polygons:
            if enclosing := [ring for ring in polygon if len(ring) >= 3]:
                rings += unwrap(enclosing)
                polygon_of += [len(feature_of)] * len(enclosing)
                feature_of.append(number)
    if not rings:
        raise invalid_area(
            say(
                "area_has_no_polygon",
                "The area has no polygon. Points and lines that are not closed enclose nothing to map.",
            )
        )
    closed = shapely.linearrings(
        [position for ring in rings for position in ring],
        indices=np.repeat(np.arange(len(rings)), [len(ring) for ring in rings]),
    )
    return np.asarray(shapely.polygons(np.asarray(closed), indices=polygon_of)), feature_of


def _mend(geometry: shapely.MultiPolygon) -> shapely.MultiPolygon:
    repaired = _unite([_repair(polygon) for polygon in geometry.geoms])
    west, _, east, _ = repaired.bounds
    return _unite(wrap(repaired)) if west < -180 or east > 180 else repaired


def _repair(polygon: shapely.Polygon) -> shapely.Polygon | shapely.MultiPolygon:
    if polygon.is_valid:
        return polygon
    # The default method would make a hole of ground that a ring encloses twice.
    filled = shapely.make_valid(shapely.polygons(shapely.get_rings(polygon)), method="structure", keep_collapsed=False)
    # A hole may be listed before its outer ring, and an island or a copy of that ring as a hole.
    shell, *others = sorted(np.asarray(filled), key=lambda ring: -ring.area)
    if not others:
        return polygons_of(shell)
    shapely.prepare(shell)
    largest_hole = shell.area * (1 - 1e-9)
    holes: list[shapely.MultiPolygon] = []
    islands: list[shapely.MultiPolygon] = []
    for ring in others:
        inside = ring.area < largest_hole and shell.intersects(ring.point_on_surface())
        (holes if inside else islands).append(ring)
    return _unite([shell - _unite(holes), *islands])


def _unite(geometries: Sequence[shapely.Polygon | shapely.MultiPolygon]) -> shapely.MultiPolygon:
    parts = shapely.get_parts(np.array(geometries, dtype=object))
    united = together(parts)
    if not united.is_valid:
        parts = shapely.get_parts(united)
        united = _union_of_tiling(parts) or together(_union_by_halves(parts))
    return polygons_of(united)


def _union_of_tiling(parts: NDArray[Any]) -> shapely.MultiPolygon | None:
    """Quick where neighbours share whole edges, as tasks and districts do. Otherwise None."""
    try:
        united = shapely.coverage_union_all(parts)
    except shapely.errors.GEOSException:
        return None
    whole = united.is_valid and math.isclose(united.area, shapely.area(parts).sum(), rel_tol=1e-11)
    return polygons_of(united) if whole else None


def _union_by_halves(parts: NDArray[Any]) -> NDArray[Any]:
    """Overlays two halves only where they meet: union_all takes quadratic time on a long row of polygons."""
    if len(parts) <= 64:
        return shapely.get_parts(shapely.union_all(parts))
    corners = shapely.bounds(parts)[:, :2]
    axis = np.ptp(corners, axis=0).argmax()
    ordered = parts[np.argsort(corners[:, axis], kind="stable")]
    first, second = (_union_by_halves(half) for half in np.array_split(ordered, 2))
    ends, starts = shapely.bounds(first)[:, axis + 2], shapely.bounds(second)[:, axis]
    late, early = ends >= starts.min(), starts <= ends.max()
    middle = together(first[late]) | together(second[early])
    return np.concatenate([first[~late], shapely.get_parts(polygons_of(middle)), second[~early]])
