"""KML's placemarks, from all its folders, as one layer.

GDAL gets a new document with only their geometries: no entity, link, style or schema address.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from db.core.words import say
from db.geometry.area import invalid_area, shown
from db.geometry.formats.ogr import Layer, read_layer

_NUMBER = r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
_POSITION = re.compile(f"({_NUMBER},{_NUMBER})(,({_NUMBER})?)?", re.ASCII)
_NUMERIC: dict[str, Callable[[str], float]] = {
    **dict.fromkeys(["int", "uint", "short", "ushort"], int),
    **dict.fromkeys(["float", "double"], float),
}

KML_ROOTS = ("kml", "Document", "Folder", "Placemark")


def kml_layer(root: Element, packed: bool) -> Layer:
    """In a zip, which is read whole, a document may be only an index of the others."""
    placemarks = list(root.iter("Placemark"))
    if not placemarks:
        if not packed and root.find(".//NetworkLink") is not None:
            raise invalid_area(
                say(
                    "kml_only_links",
                    "The KML only links to other files, which are not fetched. Save the places themselves.",
                )
            )
        return [], None
    body = "".join(f"<Placemark><MultiGeometry>{_shapes(each)}</MultiGeometry></Placemark>" for each in placemarks)
    Path("layer.kml").write_text(f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>')
    features = read_layer("layer.kml", "LIBKML")
    types = {field.get("name"): field.get("type", "") for field in root.iter("SimpleField")}
    for feature, placemark in zip(features, placemarks, strict=True):
        feature["properties"] = _properties(placemark, types)
    return features, None


def _shapes(placemark: Element) -> str:
    shapes, bounding = [], set()
    for element in placemark.iter():
        if element.tag == "Polygon":
            bounding |= set(element.iter("LinearRing"))
            # Google Earth puts several rings in one boundary, where GDAL would take only one.
            rings = [
                f"<{side}><LinearRing>{_coordinates(ring)}</LinearRing></{side}>"
                for side in ("outerBoundaryIs", "innerBoundaryIs")
                for ring in element.iterfind(f"{side}/LinearRing")
            ]
            outer = len(element.findall("outerBoundaryIs/LinearRing"))
            shapes += [f"<Polygon>{ring}{''.join(rings[outer:])}</Polygon>" for ring in rings[:outer]]
        elif element.tag == "LineString":
            shapes.append(f"<LineString>{_coordinates(element, repeat_last=True)}</LineString>")
        elif element.tag == "LinearRing" and element not in bounding:
            ring = f"<LinearRing>{_coordinates(element)}</LinearRing>"
            shapes.append(f"<Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>")
    return "".join(shapes)


def _coordinates(element: Element, repeat_last: bool = False) -> str:
    """Checked here, because GDAL silently ends a ring at the first thing that is no number."""
    positions = []
    for word in ",".join(part.strip() for part in element.findtext("coordinates", "").split(",")).split():
        if not (position := _POSITION.fullmatch(word)):
            raise invalid_area(
                say(
                    "kml_position_invalid",
                    "A KML position must be longitude,latitude or those and a height, not {value}.",
                    value=shown(word),
                )
            )
        positions.append(position[1])
    # A line of one position is no valid geometry, and would take its whole placemark with it.
    return f"<coordinates>{' '.join(positions + positions[-1:] * repeat_last)}</coordinates>"


def _properties(placemark: Element, types: dict[str | None, str]) -> dict[str, object]:
    """Not left to GDAL, whose own columns swallow data that is called `name`, `end` or `visibility`."""
    paths = {"name": "name", "description": "description", "when": "TimeStamp/when"}
    paths |= {"begin": "TimeSpan/begin", "end": "TimeSpan/end"}
    properties: dict[str, object] = {
        name: text for name, path in paths.items() if (text := placemark.findtext(path, "").strip())
    }
    for data in placemark.iterfind("ExtendedData/Data[@name]"):
        properties[data.attrib["name"]] = data.findtext("value")
    for data in placemark.iterfind("ExtendedData/SchemaData/SimpleData[@name]"):
        properties[data.attrib["name"]] = _typed(data.text or "", types.get(data.attrib["name"], ""))
    return properties


def _typed(text: str, kind: str) -> object:
    if kind == "bool":
        return text.strip().lower() in ("1", "true")
    with suppress(KeyError, ValueError):
        number = _NUMERIC[kind](text)
        return None if isinstance(number, float) and not math.isfinite(number) else number
    return text
