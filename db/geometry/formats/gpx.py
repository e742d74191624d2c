"""GPX's closed tracks and routes. GDAL gets a new document with only their points."""

from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from db.geometry.formats.markup import position_of
from db.geometry.formats.ogr import Layer, Sources, read_layer

_TEXTS = ("name", "desc", "cmt", "type")


def gpx_layers(root: Element) -> Sources:
    kinds = {"tracks": root.findall("trk"), "routes": root.findall("rte")}
    return [(name, partial(_layer, paths)) for name, paths in kinds.items() if paths]


def _layer(paths: list[Element]) -> Layer:
    body = "".join(f"<trk>{''.join(map(_segment, path.findall('trkseg') or [path]))}</trk>" for path in paths)
    Path("layer.gpx").write_text(f'<?xml version="1.0"?><gpx version="1.1">{body}</gpx>')
    features = read_layer("layer.gpx", "GPX", layer="tracks")
    for feature, path in zip(features, paths, strict=True):
        feature["geometry"] = _enclosed(feature["geometry"]["coordinates"] if feature["geometry"] else [])
        feature["properties"] = {name: text for name in _TEXTS if (text := path.findtext(name, "").strip())}
    return features, None


def _segment(segment: Element) -> str:
    positions = [position_of(point) for point in segment if point.tag in ("trkpt", "rtept")]
    # A line of one position is no valid geometry, and would take its whole track with it.
    points = "".join(f'<trkpt lon="{x!r}" lat="{y!r}"/>' for x, y in positions * (2 if len(positions) == 1 else 1))
    return points and f"<trkseg>{points}</trkseg>"


def _enclosed(segments: list[Any]) -> dict[str, object]:
    """Segments are the rings of a polygon or, where the recording was paused, the stretches of one ring."""
    rings = [segment for segment in segments if len(segment) > 3 and segment[0] == segment[-1]]
    walked = [position for segment in segments if segment[0] != segment[-1] for position in segment]
    if len(walked) > 3 and walked[0] == walked[-1]:
        rings.append(walked)
    filled = np.array([shapely.Polygon(ring) for ring in rings], dtype=object)
    around, within = shapely.STRtree(filled).query(filled, "contains_properly")
    depths = np.bincount(within, minlength=len(rings))
    polygons = {number: [ring] for number, ring in enumerate(rings) if depths[number] % 2 == 0}
    for outer, inner in zip(around, within, strict=True):
        if outer in polygons and depths[inner] == depths[outer] + 1:
            polygons[outer].append(rings[inner])
    return {"type": "MultiPolygon", "coordinates": list(polygons.values())}
