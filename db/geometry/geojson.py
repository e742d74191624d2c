"""Reads an area from GeoJSON."""

import json
import math
import re
import reprlib
from collections.abc import Sequence
from typing import Any, TypeGuard

from db.errors import Refusal
from db.geometry.area import Area, invalid_area
from db.geometry.cleaning import RawShape, check_degrees, check_vertex_count, clean_area
from db.geometry.meridian import Ring

MAX_NESTING = 16

WGS84 = re.compile(r"(.*[:/])?(CRS:?84h?|WGS ?84)|(.*[:/])?EPSG([:/].*)?[:/](4326|4979)", re.IGNORECASE)

# How many arrays lie around each position.
DEPTHS = {"Point": 0, "MultiPoint": 1, "LineString": 1, "MultiLineString": 2, "Polygon": 2, "MultiPolygon": 3}


def read_geojson(value: object) -> Area:
    """Takes parsed JSON or JSON text."""
    if isinstance(value, str):
        value = _parse(value)
    reader = _Reader()
    reader.read(value)
    return clean_area(reader.features)


def _parse(text: str) -> object:
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise invalid_area(f"The area is not valid JSON: {error}.") from error
    except (ValueError, RecursionError) as error:
        raise invalid_area("The area's JSON is nested too deeply, or has too long a number.") from error


class _Reader:
    def __init__(self) -> None:
        self.features: list[RawShape] = []
        self.vertices = 0

    def read(self, value: object) -> None:
        document = _typed_object(value)
        if document["type"] == "FeatureCollection":
            for number, member in enumerate(_members(document, "features"), start=1):
                try:
                    self._feature(_typed_object(member))
                except Refusal as error:
                    raise Refusal(error.code, f"Feature {number}: {error.message}", error.field) from None
        else:
            self._feature(document)

    def _feature(self, feature: dict[str, Any]) -> None:
        if feature["type"] != "Feature":
            feature = {"geometry": feature}
        properties = feature.get("properties")
        # Some writers cannot tell an empty object from an empty array.
        if properties is None or properties == []:
            properties = {}
        if not isinstance(properties, dict):
            raise invalid_area(f'"properties" must be an object, not {_shown(properties)}.')
        if "geometry" not in feature:
            raise invalid_area('A Feature needs a "geometry".')
        self.features.append(RawShape(self._polygons(feature["geometry"], nesting=0), properties))

    def _polygons(self, value: object, nesting: int) -> list[list[Ring]]:
        if value is None:
            return []
        geometry = _typed_object(value)
        kind = geometry["type"]
        if kind == "GeometryCollection":
            if nesting == MAX_NESTING:
                raise invalid_area(f"GeometryCollections are nested more than {MAX_NESTING} deep.")
            members = _members(geometry, "geometries")
            return [polygon for member in members for polygon in self._polygons(member, nesting + 1)]
        if kind not in DEPTHS:
            raise invalid_area(f"Expected a GeoJSON geometry such as Polygon, not the type {_shown(kind)}.")
        coordinates = _members(geometry, "coordinates")
        if not coordinates:
            return []
        positions = self._positions(coordinates, DEPTHS[kind], kind)
        return [positions] if kind == "Polygon" else positions if kind == "MultiPolygon" else []

    def _positions(self, value: object, depth: int, kind: str) -> list[Any]:
        if depth == 0:
            value = [value]
        if not isinstance(value, list | tuple):
            raise invalid_area(f"A {kind}'s coordinates need an array in place of {_shown(value)}.")
        if depth > 1:
            return [self._positions(member, depth - 1, kind) for member in value]
        self.vertices += len(value)
        check_vertex_count(self.vertices)
        return [_position(member, kind) for member in value]


def _position(value: object, kind: str) -> tuple[float, float]:
    match value:
        case [float(x), float(y)] if -180 <= x <= 180 and -90 <= y <= 90:
            return x, y
        case [x, y, *rest] if (
            _is_number(x) and _is_number(y) and (not rest or all(z is None or _is_number(z) for z in rest))
        ):
            check_degrees(x, y)
            return x, y
    raise invalid_area(f"A {kind}'s position must be numbers, [longitude, latitude], not {_shown(value)}.")


def _is_number(value: object) -> TypeGuard[float]:
    if isinstance(value, float):
        return math.isfinite(value)
    return type(value) is int and abs(value) < 1e300


def _typed_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict) or not isinstance(value.get("type"), str):
        raise invalid_area(f'Expected a GeoJSON object with a "type", not {_shown(value)}.')
    if value.get("crs") is not None:
        _check_crs(value["crs"])
    return value


def _members(owner: dict[str, Any], key: str) -> Sequence[object]:
    members = owner.get(key)
    if not isinstance(members, list | tuple):
        raise invalid_area(f'A {owner["type"]} needs an array of "{key}".')
    return members


def _check_crs(crs: object) -> None:
    match crs:
        case {"properties": {"code": 4326 | "4326"}}:
            return
        case {"properties": {"name": str(name)}} | str(name):
            if len(name) < 100 and WGS84.fullmatch(name):
                return
            crs = name
    raise invalid_area(
        f'The "crs" is {_shown(crs)}, not WGS84 longitude and latitude in degrees. Save the file in WGS84 (EPSG:4326).'
    )


def _shown(value: object) -> str:
    short = reprlib.Repr()
    short.maxlevel, short.maxstring = 2, 60
    try:
        return short.repr(value)
    except ValueError:
        return "a number too long to show"
