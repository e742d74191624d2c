"""Geometries on their way into and out of statements."""

from collections.abc import Sequence
from typing import Any

import shapely
from sqlalchemy import ColumnElement, Dialect, LargeBinary, Text, TypeDecorator, cast, func, literal

from db.geometry.area import box_geometry


class JsonText(str):
    """JSON that is passed on as it is, which saves parsing it and writing it again."""


class _JsonTextType(TypeDecorator[JsonText]):
    impl = Text
    cache_ok = True

    def process_result_value(self, value: Any, dialect: Dialect) -> JsonText | None:
        return None if value is None else JsonText(value)


def as_json_text(value: ColumnElement[Any]) -> ColumnElement[JsonText]:
    return cast(value, _JsonTextType())


def as_geometry(shape: shapely.Geometry) -> ColumnElement[Any]:
    return func.ST_GeomFromWKB(literal(shapely.to_wkb(shape), LargeBinary), 4326)


def as_geojson(geometry: ColumnElement[Any]) -> ColumnElement[Any]:
    # Every digit: rounding would let a thin piece cross itself or leave its parent.
    return as_json_text(func.ST_AsGeoJSON(geometry, 15))


def meets_box(geometry: ColumnElement[Any], bbox: Sequence[float]) -> ColumnElement[bool]:
    return func.ST_Intersects(geometry, as_geometry(box_geometry(bbox)))
