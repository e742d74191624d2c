"""TopoJSON, each of whose objects is a layer.

GDAL gets a new document with only the arcs and outlines, all checked, because it silently skips a faulty arc.
"""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from db.core.errors import Refusal
from db.core.words import say
from db.geometry.area import invalid_area, shown
from db.geometry.cleaning import check_vertex_count
from db.geometry.formats.geojson import DEPTHS, checked_lines
from db.geometry.formats.ogr import Layer, Sources, read_layer


def topojson_layers(document: dict[str, Any]) -> Sources:
    objects = document.get("objects")
    if not isinstance(objects, dict):
        raise _damaged("objects", objects)
    topology: dict[str, Any] = {"type": "Topology", "arcs": checked_lines(document.get("arcs"), "Topology")}
    match document.get("transform"):
        case {"scale": scale, "translate": translate}:
            [[scale, translate]] = checked_lines([[scale, translate]], "transform")
            topology["transform"] = {"scale": scale, "translate": translate}
        case other if other is not None:
            raise _damaged("transform", other)
    return [(name, partial(_layer, topology, each, document.get("crs"))) for name, each in objects.items()]


def _layer(topology: dict[str, Any], layer: object, crs: object) -> Layer:
    features: list[dict[str, Any]] = []
    outlines, owners, vertices = [], [], 0
    for member in _members(layer):
        parts: list[object] = []
        geometry = {"type": "GeometryCollection", "geometries": parts}
        features.append({"type": "Feature", "geometry": geometry, "properties": member.get("properties"), "crs": crs})
        for outline in _outlines(member):
            if own := _vertices(outline["arcs"], DEPTHS[outline["type"]], topology["arcs"]):
                check_vertex_count(vertices := vertices + own)
                outlines.append(outline)
                owners.append(parts)
    if outlines:
        objects = {"layer": {"type": "GeometryCollection", "geometries": outlines}}
        Path("layer.topojson").write_text(json.dumps(topology | {"objects": objects}))
        for parts, read in zip(owners, read_layer("TopoJSON:layer.topojson", "TopoJSON"), strict=True):
            parts.append(read["geometry"])
    return features, None


def _members(value: object) -> list[dict[str, Any]]:
    collection = isinstance(value, dict) and value.get("type") == "GeometryCollection"
    members = value.get("geometries") if isinstance(value, dict) and collection else [value]
    if not isinstance(members, list) or not all(isinstance(member, dict) for member in members):
        raise _damaged("objects", value)
    return members


def _outlines(member: dict[str, Any]) -> Iterator[dict[str, Any]]:
    match member.get("type"):
        case "GeometryCollection":
            for inner in _members(member):
                yield from _outlines(inner)
        case "Polygon" | "MultiPolygon" | "LineString" | "MultiLineString" as kind:
            yield {"type": kind, "arcs": member.get("arcs")}
        case kind if kind not in (None, "Point", "MultiPoint"):
            raise _damaged("type", kind)


def _vertices(indexes: object, depth: int, arcs: list[Any]) -> int:
    if depth and isinstance(indexes, list):
        return sum(_vertices(each, depth - 1, arcs) for each in indexes)
    if not depth and type(indexes) is int and -len(arcs) <= indexes < len(arcs):
        return max(len(arcs[max(indexes, ~indexes)]) - 1, 0)
    raise _damaged("arcs", indexes)


def _damaged(member: str, value: object) -> Refusal:
    cause = say(
        "topojson_damaged",
        'The TopoJSON is damaged: "{member}" cannot hold {value}.',
        member=member,
        value=shown(value),
    )
    return invalid_area(cause)
