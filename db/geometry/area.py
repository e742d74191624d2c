"""A project's area, and boxes on a world whose longitudes wrap at 180°."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from db.core.errors import ErrorCode, Refusal
from db.core.words import Phrase, say

# West, south, east, north. West exceeds east across 180°.
Bbox: TypeAlias = tuple[float, float, float, float]


@dataclass(frozen=True)
class Shape:
    geometry: shapely.MultiPolygon
    properties: dict[str, Any]


@dataclass(frozen=True)
class Area:
    """If the shapes come from layers that lie on top of each other, `stacked` asks for a choice between them."""

    shapes: tuple[Shape, ...]
    outline: shapely.MultiPolygon
    bbox: Bbox
    stacked: Phrase | None = None


def invalid_area(cause: Phrase) -> Refusal:
    return Refusal(ErrorCode.INVALID_INPUT, cause, field="area")


def oversized_area(cause: Phrase) -> Refusal:
    return Refusal(ErrorCode.TOO_LARGE, cause, field="area")


def shown(value: object) -> str | Phrase:
    """A piece of the input for a message: short, and with no control character."""
    short = reprlib.Repr()
    short.maxlevel, short.maxstring = 2, 80
    try:
        return short.repr(value)
    except ValueError:
        return say("number_too_long_to_show", "a number too long to show")


def polygons_of(geometry: BaseGeometry) -> shapely.MultiPolygon:
    """The polygons in the result of an overlay, with counter-clockwise outer rings."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return together(shapely.orient_polygons(parts[shapely.area(parts) > 0]))


def together(polygons: NDArray[Any]) -> shapely.MultiPolygon:
    return cast(shapely.MultiPolygon, shapely.multipolygons(polygons)) if len(polygons) else shapely.MultiPolygon()


def bbox_of(geometry: shapely.MultiPolygon) -> Bbox:
    """The narrowest box around the parts: it leaves out the widest gap in longitude."""
    west, south, east, north = geometry.bounds
    bounds = shapely.bounds(shapely.get_parts(geometry))
    bounds = bounds[np.argsort(bounds[:, 0])]
    reached = np.maximum.accumulate(bounds[:, 2])
    gaps = bounds[1:, 0] - reached[:-1]
    if gaps.size and gaps.max() > 360 - (east - west):
        widest = gaps.argmax()
        west, east = float(bounds[widest + 1, 0]), float(reached[widest])
    return west, south, east, north


def box_geometry(bbox: Sequence[float]) -> BaseGeometry:
    """A valid geometry for a filter's box, which may be as thin as a line or a point."""
    if len(bbox) != 4:
        raise _invalid_box(say("bbox_not_four_numbers", "A bounding box is four numbers: west, south, east, north."))
    west, south, east, north = bbox
    if not (abs(west) <= 180 and abs(east) <= 180):
        raise _invalid_box(
            say(
                "bbox_longitudes_out_of_range",
                "West and east must be from -180 to 180. To cross 180°, let west exceed east.",
            )
        )
    if not -90 <= south <= north <= 90:
        raise _invalid_box(
            say(
                "bbox_latitudes_out_of_range",
                "South and north must be from -90 to 90, and south must not exceed north.",
            )
        )
    spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
    return shapely.union_all(
        [
            shapely.MultiPoint([(left, south), (right, south), (right, north), (left, north)]).convex_hull
            for left, right in spans
        ]
    )


def _invalid_box(cause: Phrase) -> Refusal:
    return Refusal(ErrorCode.INVALID_INPUT, cause, field="bbox")
