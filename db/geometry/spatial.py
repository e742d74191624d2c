"""Geometries on their way into and out of statements."""

from collections.abc import Sequence
from typing import Any

import shapely
from sqlalchemy import ColumnElement, Dialect, LargeBinary, Text, TypeDecorator, cast, func, literal, or_

from db.geometry.area import box_geometry

_MARGIN_DEGREES = 1e-3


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
    box = box_geometry(bbox)
    # What lies well inside is settled by its stored box. The margin is far wider than that box's rounding.
    cores = shapely.get_parts(box.buffer(-_MARGIN_DEGREES))
    inside = (geometry.bool_op("@")(as_geometry(core)) for core in cores if not core.is_empty)
    return geometry.bool_op("&&")(as_geometry(box)) & or_(*inside, func.ST_Intersects(geometry, as_geometry(box)))
