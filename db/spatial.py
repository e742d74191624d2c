"""Geometries on their way into and out of statements."""

from collections.abc import Sequence
from typing import Any

import shapely
from sqlalchemy import JSON, ColumnElement, LargeBinary, cast, func, literal

from db.geometry.area import box_geometry


def as_geometry(shape: shapely.Geometry) -> ColumnElement[Any]:
    return func.ST_GeomFromWKB(literal(shapely.to_wkb(shape), LargeBinary), 4326)


def as_geojson(geometry: ColumnElement[Any]) -> ColumnElement[Any]:
    # Every digit: rounding would let a thin piece cross itself or leave its parent.
    return cast(func.ST_AsGeoJSON(geometry, 15), JSON)


def meets_box(geometry: ColumnElement[Any], bbox: Sequence[float]) -> ColumnElement[bool]:
    return func.ST_Intersects(geometry, as_geometry(box_geometry(bbox)))
