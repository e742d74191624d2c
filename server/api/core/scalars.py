from datetime import UTC, datetime
from typing import NewType

import orjson
import strawberry
from strawberry.types.scalar import ScalarDefinition

from db.geometry.spatial import JsonText

GeoJSON = NewType("GeoJSON", object)
JSON = NewType("JSON", object)


def _parse_moment(value: object) -> datetime:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else None
    if moment is None or moment.tzinfo is None:
        raise ValueError("Write a time with its zone, such as 2026-03-14T09:30:00Z.")
    if not 1900 <= moment.year <= 9000:
        raise ValueError("The year must lie between 1900 and 9000.")
    return moment.astimezone(UTC)


def _serialize_json(value: object) -> object:
    return orjson.Fragment(str(value)) if isinstance(value, JsonText) else value


SCALARS: dict[object, ScalarDefinition] = {
    datetime: strawberry.scalar(
        name="DateTime",
        description="An RFC 3339 time with its zone. The server answers in UTC.",
        serialize=lambda moment: moment.astimezone(UTC).isoformat(timespec="microseconds"),
        parse_value=_parse_moment,
    ),
    GeoJSON: strawberry.scalar(
        name="GeoJSON", description="Any RFC 7946 object: WGS84, longitude first.", serialize=_serialize_json
    ),
    JSON: strawberry.scalar(name="JSON", description="Any JSON value.", serialize=_serialize_json),
}
