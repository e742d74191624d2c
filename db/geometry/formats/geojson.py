"""Reads an area from GeoJSON."""

import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeGuard

from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from db.geometry.area import Area, invalid_area, shown
from db.geometry.cleaning import RawShape, check_degrees, check_vertex_count, clean_area
from db.geometry.meridian import Ring

MAX_NESTING = 16

WGS84 = re.compile(r"(.*[:/])?(CRS:?84h?|WGS ?84)|(.*[:/])?EPSG([:/].*)?[:/](4326|4979)", re.IGNORECASE)

# How many arrays lie around each position.
DEPTHS = {"Point": 0, "MultiPoint": 1, "LineString": 1, "MultiLineString": 2, "Polygon": 2, "MultiPolygon": 3}

# Python's own writer puts NaN for a missing number.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_GAP = re.compile("[ \t\r\n\x1e\ufeff]+")

Projection: TypeAlias = Callable[[Ring], Ring]


class ProjectionNeeded(Refusal):
    """`reading.read_area` takes such GeoJSON to a process that has PROJ."""


def read_geojson(value: object) -> Area:
    """Takes parsed JSON or JSON text in WGS84, and reads it in this process."""
    reader = Reader(_without_proj)
    reader.read(value)
    return clean_area(reader.features)


def _without_proj(system: str) -> None:
    cause = say("crs_not_wgs84", 'The "crs" is {system}, not WGS84.', system=shown(system))
    raise ProjectionNeeded(ErrorCode.INVALID_INPUT, cause, "area")


def parse_json(content: str | bytes) -> object:
    """A sequence of values, on lines of their own or after record separators, gives one FeatureCollection."""
    try:
        text = content if isinstance(content, str) else content.decode(json.detect_encoding(content), "surrogatepass")
        values: list[object] = []
        end = _skip_gap(text, 0)
        while end < len(text) or not values:
            value, end = _DECODER.raw_decode(text, end)
            values.append(value)
            end = _skip_gap(text, end)
    except json.JSONDecodeError as error:
        raise invalid_area(say("area_not_json", "The area is not valid JSON: {detail}.", detail=str(error))) from error
    except UnicodeDecodeError as error:
        raise invalid_area(
            say("geojson_not_utf8", "The GeoJSON is not UTF-8 at byte {byte:,}. Save it as UTF-8.", byte=error.start)
        ) from error
    except (ValueError, RecursionError) as error:
        raise invalid_area(
            say("area_json_too_deep_or_long", "The area's JSON is nested too deeply, or has too long a number.")
        ) from error
    return values[0] if len(values) == 1 else {"type": "FeatureCollection", "features": values}


def _skip_gap(text: str, start: int) -> int:
    return gap.end() if (gap := _GAP.match(text, start)) else start


def checked_lines(value: object, kind: str) -> list[Ring]:
    """An array of arrays of positions, in any coordinate system."""
    return Reader(_without_proj).positions(value, 2, kind, degrees=False)


class Reader:
    """Collects the features of any number of documents and layers, in WGS84."""

    def __init__(self, projection_of: Callable[[str], Projection | None]) -> None:
        self.features: list[RawShape] = []
        self._vertices = 0
        self._projection_of = projection_of

    def read(self, value: object) -> None:
        document = _typed_object(parse_json(value) if isinstance(value, str | bytes) else value)
        if document["type"] == "FeatureCollection":
            self._features(_members(document, "features"), self._projection(document, None))
        else:
            self._feature(document, None)

    def read_layer(self, features: Sequence[object], system: str | None) -> None:
        self._features(features, self._named(system) if system else None)

    def _features(self, features: Sequence[object], projection: Projection | None) -> None:
        for number, member in enumerate(features, start=1):
            try:
                self._feature(_typed_object(member), projection)
            except Refusal as error:
                cause = say("in_feature", "Feature {number}: {cause}", number=number, cause=error.phrase)
                raise type(error)(error.code, cause, error.field) from None

    def _feature(self, feature: dict[str, Any], projection: Projection | None) -> None:
        if feature["type"] != "Feature":
            feature = {"geometry": feature}
        properties = feature.get("properties")
        # Some writers cannot tell an empty object from an empty array.
        if properties is None or properties == []:
            properties = {}
        if not isinstance(properties, dict):
            raise invalid_area(
                say("properties_not_object", '"properties" must be an object, not {value}.', value=shown(properties))
            )
        if "geometry" not in feature:
            raise invalid_area(say("feature_needs_geometry", 'A Feature needs a "geometry".'))
        polygons = self._polygons(feature["geometry"], self._projection(feature, projection), nesting=0)
        self.features.append(RawShape(polygons, properties))

    def _polygons(self, value: object, projection: Projection | None, nesting: int) -> list[list[Ring]]:
        if value is None:
            return []
        geometry = _typed_object(value)
        kind, projection = geometry["type"], self._projection(geometry, projection)
        if kind == "GeometryCollection":
            if nesting == MAX_NESTING:
                raise invalid_area(
                    say(
                        "collections_too_deep",
                        "GeometryCollections are nested more than {most} deep.",
                        most=MAX_NESTING,
                    )
                )
            members = _members(geometry, "geometries")
            return [polygon for member in members for polygon in self._polygons(member, projection, nesting + 1)]
        if kind not in DEPTHS:
            raise invalid_area(
                say(
                    "geometry_type_unknown",
                    "Expected a GeoJSON geometry such as Polygon, not the type {kind}.",
                    kind=shown(kind),
                )
            )
        coordinates = _members(geometry, "coordinates")
        if not coordinates:
            return []
        polygons = _enclosed(kind, self.positions(coordinates, DEPTHS[kind], kind, degrees=projection is None))
        if projection is None:
            return polygons
        return [[self._projected(ring, projection) for ring in polygon if ring] for polygon in polygons]

    def positions(self, value: object, depth: int, kind: str, degrees: bool) -> list[Any]:
        if depth == 0:
            value = [value]
        if not isinstance(value, (list, tuple)):
            raise invalid_area(
                say(
                    "coordinates_need_array",
                    "A {kind}'s coordinates need an array in place of {value}.",
                    kind=kind,
                    value=shown(value),
                )
            )
        if depth > 1:
            return [self.positions(member, depth - 1, kind, degrees) for member in value]
        self._count(len(value))
        return [_position(member, kind, degrees) for member in value]

    def _projected(self, ring: Ring, projection: Projection) -> Ring:
        projected = projection(ring)
        self._count(len(projected) - len(ring) - 1)
        return projected

    def _count(self, vertices: int) -> None:
        self._vertices += vertices
        check_vertex_count(self._vertices)

    def _projection(self, owner: dict[str, Any], inherited: Projection | None) -> Projection | None:
        crs = owner.get("crs")
        if crs is None:
            return inherited
        match crs:
            case {"properties": {"code": int(code) | str(code)}}:
                return self._named(f"EPSG:{code}")
            case {"properties": {"name": str(name)}} | str(name):
                return self._named(name)
        raise invalid_area(
            say(
                "crs_not_named",
                'The "crs" must name a system such as EPSG:3857. Links are not followed: {value}.',
                value=shown(crs),
            )
        )

    def _named(self, system: str) -> Projection | None:
        return None if len(system) < 100 and WGS84.fullmatch(system) else self._projection_of(system)


def _enclosed(kind: str, positions: list[Any]) -> list[list[Ring]]:
    """A line that ends where it starts is an outline."""
    if kind in ("Polygon", "MultiPolygon"):
        return [positions] if kind == "Polygon" else positions
    lines = [positions] if kind == "LineString" else positions if kind == "MultiLineString" else []
    return [[line] for line in lines if len(line) > 3 and line[0] == line[-1]]


def _position(value: object, kind: str, degrees: bool) -> tuple[float, float]:
    # The usual case, without the cost of a pattern.
    if type(value) is list and len(value) == 2:
        x, y = value
        if type(x) is float and type(y) is float and -180.0 <= x <= 180.0 and -90.0 <= y <= 90.0:
            return x, y
    match value:
        case [x, y, *rest] if (
            _is_number(x) and _is_number(y) and (not rest or all(z is None or _is_number(z) for z in rest))
        ):
            if degrees:
                check_degrees(x, y)
            return x, y
    raise invalid_area(
        say(
            "position_not_numbers",
            "A {kind}'s position must be numbers, [longitude, latitude], not {value}.",
            kind=kind,
            value=shown(value),
        )
    )


def _is_number(value: object) -> TypeGuard[float]:
    if isinstance(value, float):
        return math.isfinite(value)
    return type(value) is int and abs(value) < 1e300


def _typed_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict) or not isinstance(value.get("type"), str):
        raise invalid_area(
            say("geojson_needs_type", 'Expected a GeoJSON object with a "type", not {value}.', value=shown(value))
        )
    return value


def _members(owner: dict[str, Any], key: str) -> Sequence[object]:
    members = owner.get(key)
    if not isinstance(members, list | tuple):
        raise invalid_area(
            say("geojson_needs_array", 'A {kind} needs an array of "{member}".', kind=owner["type"], member=key)
        )
    return members
