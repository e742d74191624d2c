"""Esri JSON: a feature set, a feature or a geometry. GDAL gets a new document with only the rings."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from db.core.words import say
from db.geometry.area import invalid_area, shown
from db.geometry.formats.geojson import checked_lines
from db.geometry.formats.ogr import Layer, read_layer

# Lower numbers are EPSG's.
_FIRST_ESRI_CODE = 32_768
_CODE = re.compile(r"([0-9]{1,9})(\.0)?")


def is_esri(document: dict[str, Any]) -> bool:
    marks = {"geometryType", "spatialReference", "features", "attributes", "rings", "paths"}
    return "type" not in document and not marks.isdisjoint(document) and not _holds_geojson(document)


def _holds_geojson(document: dict[str, Any]) -> bool:
    match document:
        case {"features": [{"type": _}, *_]}:
            return True
    return False


def esri_layer(document: dict[str, Any]) -> Layer:
    if document.get("exceededTransferLimit"):
        raise invalid_area(
            say("esri_only_a_page", "The file is only one page of the server's features. Export all of them.")
        )
    members = document.get("features", [document if "geometry" in document else {"geometry": document}])
    if not isinstance(members, list) or not all(isinstance(member, dict) for member in members):
        raise invalid_area(say("esri_needs_features", 'Esri JSON needs an array of objects as its "features".'))
    dates = _date_fields(document.get("fields"))
    features: list[dict[str, Any]] = []
    polygons: list[tuple[dict[str, Any], object]] = []
    for member in members:
        feature = {"type": "Feature", "geometry": None, "properties": _dated(member.get("attributes"), dates)}
        features.append(feature)
        match geometry := member.get("geometry"):
            case {"curveRings": _} | {"curvePaths": _}:
                raise invalid_area(say("esri_has_curves", "The file has true curves. Export it with straight edges."))
            case {"rings": rings}:
                if enclosing := [ring + ring[:1] for ring in checked_lines(rings, "Polygon") if len(ring) >= 3]:
                    polygons.append((feature, enclosing))
            case {"paths": paths}:
                feature["geometry"] = {"type": "MultiLineString", "coordinates": paths}
        if isinstance(geometry, dict):
            feature["crs"] = _system(geometry.get("spatialReference"))
    if polygons:
        bare = [{"attributes": {}, "geometry": {"rings": rings}} for _, rings in polygons]
        Path("layer.json").write_text(
            json.dumps({"geometryType": "esriGeometryPolygon", "fields": [], "features": bare})
        )
        for (feature, _), nested in zip(polygons, read_layer("ESRIJSON:layer.json", "ESRIJSON"), strict=True):
            feature["geometry"] = nested["geometry"]
    return features, _system(document.get("spatialReference"))


def _system(reference: object) -> str | None:
    if isinstance(reference, dict):
        reference = {key: value for key, value in reference.items() if value is not None} or None
    match reference:
        case {"latestWkid": code} | {"wkid": code} if number := _CODE.fullmatch(str(code)):
            return f"{'EPSG' if int(number[1]) < _FIRST_ESRI_CODE else 'ESRI'}:{number[1]}"
        case {"wkt2": str(definition)} | {"wkt": str(definition)}:
            return definition
        case None:
            return None
    raise invalid_area(
        say("esri_system_unnamed", 'The "spatialReference" needs a "wkid" or "wkt": {value}.', value=shown(reference))
    )


def _date_fields(fields: object) -> list[object]:
    described = [field for field in fields if isinstance(field, dict)] if isinstance(fields, list) else []
    return [field.get("name") for field in described if field.get("type") == "esriFieldTypeDate"]


def _dated(attributes: object, dates: list[object]) -> object:
    """Dates come as milliseconds since 1970."""
    if isinstance(attributes, dict):
        for name in filter(dates.__contains__, attributes):
            with suppress(TypeError, OverflowError):
                moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=attributes[name])
                attributes[name] = moment.isoformat().replace("+00:00", "Z")
    return attributes
