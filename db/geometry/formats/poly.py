"""An Osmosis polygon file, for which GDAL has no driver: a title, and then named rings that each close with END."""

import re

import shapely
from shapely.geometry.base import BaseGeometry

from db.core.words import say
from db.geometry.area import invalid_area, polygons_of, shown
from db.geometry.cleaning import check_degrees, check_vertex_count
from db.geometry.formats.ogr import Layer
from db.geometry.meridian import Ring

_POSITION_THEN_END = re.compile(r"\d\s+END\b", re.IGNORECASE)


def is_poly(text: str) -> bool:
    return bool(_POSITION_THEN_END.search(text))


def poly_layer(text: str) -> Layer:
    title, *rest = text.splitlines()
    polygons: list[BaseGeometry] = []
    for name, ring in _rings(rest):
        if len(ring) < 3:
            continue
        if not name.startswith("!"):
            polygons.append(shapely.Polygon(ring))
        elif polygons:
            # As in Osmosis, a hole is cut from all that comes before it.
            hole = _valid(shapely.Polygon(ring))
            for index in shapely.intersects(hole, shapely.envelope(polygons)).nonzero()[0]:
                polygons[index] = polygons_of(_valid(polygons[index]) - hole)
        else:
            raise invalid_area(
                say("poly_hole_first", "The hole {name} must come after the ring that it is in.", name=shown(name))
            )
    geometry = shapely.GeometryCollection(polygons).__geo_interface__
    properties = {"name": title.strip()} if title.strip() else {}
    return [{"type": "Feature", "geometry": geometry, "properties": properties}], None


def _valid(polygon: BaseGeometry) -> BaseGeometry:
    return shapely.make_valid(polygon, method="structure", keep_collapsed=False)


def _rings(after_title: list[str]) -> list[tuple[str, Ring]]:
    lines = [(number, line.strip()) for number, line in enumerate(after_title, 2) if line.strip()]
    rings: list[tuple[str, Ring]] = []
    ring: Ring | None = None
    vertices = 0
    for number, line in lines:
        if ring is not None and line.upper() == "END":
            ring = None
        elif ring is not None:
            check_vertex_count(vertices := vertices + 1)
            ring.append(_position(number, line))
        elif line.upper() != "END":
            if re.fullmatch(r"[-+\d.eE]*\.[-+\d.eE]*\s+[-+\d.eE]+", line[:100]):
                cause = say("poly_ring_unnamed", "Line {line} is a position where a ring's name belongs.", line=number)
                raise invalid_area(cause)
            rings.append((line, ring := []))
        elif number == lines[-1][0]:
            return rings
        else:
            raise invalid_area(say("poly_goes_on", "The file goes on after its final END on line {line}.", line=number))
    raise invalid_area(
        say("poly_cut_short", "The file is incomplete: each ring and then the file must close with END.")
    )


def _position(number: int, line: str) -> tuple[float, float]:
    try:
        longitude, latitude = map(float, line.split())
    except ValueError:
        cause = say(
            "poly_position_invalid",
            "Line {line} must be a longitude and a latitude with a space between them, not {value}.",
            line=number,
            value=shown(line),
        )
        raise invalid_area(cause) from None
    check_degrees(longitude, latitude)
    return longitude, latitude
