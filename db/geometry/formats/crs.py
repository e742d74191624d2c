"""From other coordinate systems to WGS84. It loads PROJ only when it is called."""

import functools
import re

import numpy as np
import shapely

from db.core.words import say
from db.geometry.area import invalid_area, shown
from db.geometry.cleaning import check_vertex_count
from db.geometry.formats.geojson import Projection
from db.geometry.meridian import Ring

# An edge that is straight on a projected map is curved in degrees, so a longer one gets vertices along it.
LONGEST_EDGE_METRES = 10_000

_CODE = re.compile(r"(?:.*[:/])?(EPSG|ESRI|OGC|IGNF)(?:[:/][\d.]*)?[:/](\w+)", re.IGNORECASE)
# WKT can name files, by these keywords or in a PROJ string.
_HARMLESS = re.compile(
    r"\+nadgrids=@null(?=[ \"])|\+(proj|ellps|datum|units|axis|pm|type|zone|towgs84|to_meter|alpha|gamma|lonc"
    r"|[abfhkR]|rf|[kxy]_0|(lat|lon)_\w+)="
)
_OUTSIDE = re.compile(r"=|PARAMETERFILE|GEOIDMODEL|PROJ4_GRIDS", re.IGNORECASE)


@functools.cache
def projection_of(system: str) -> Projection | None:
    """Takes a code such as EPSG:3857, or WKT. None if the coordinates are WGS84 already."""
    import pyproj

    try:
        if len(system) < 100 and (code := _CODE.fullmatch(system)):
            source = pyproj.CRS.from_authority(code[1].upper(), code[2])
        elif _OUTSIDE.search(_HARMLESS.sub("", system)):
            raise invalid_area(
                say(
                    "crs_refers_to_files",
                    "The coordinate system refers to other files. Save the file in WGS84 (EPSG:4326).",
                )
            )
        else:
            source = pyproj.CRS.from_wkt(system)
        if not (source.is_projected or source.is_geographic):
            raise invalid_area(
                say(
                    "crs_not_of_a_map",
                    "The coordinate system {system} is not that of a map. Save the file in WGS84 (EPSG:4326).",
                    system=shown(source.name),
                )
            )
        if source.equals("OGC:CRS84", ignore_axis_order=True):
            return None
        transformer = pyproj.Transformer.from_crs(source, "OGC:CRS84", always_xy=True)
    except (pyproj.exceptions.ProjError, UnicodeError) as error:
        raise invalid_area(
            say(
                "crs_unknown",
                "The coordinate system {system} is not known. Save the file in WGS84 (EPSG:4326).",
                system=shown(system),
            )
        ) from error
    step = LONGEST_EDGE_METRES / source.axis_info[0].unit_conversion_factor if source.is_projected else np.inf

    def in_degrees(points: np.ndarray) -> np.ndarray:
        degrees = np.column_stack(transformer.transform(*points.T))
        for x, y in points[~(np.isfinite(degrees[:, 0]) & (abs(degrees[:, 1]) <= 90))]:
            raise invalid_area(
                say(
                    "coordinates_outside_crs",
                    "The coordinates ({x:.10g}, {y:.10g}) lie outside {system}, the file's coordinate system.",
                    x=x,
                    y=y,
                    system=shown(source.name),
                )
            )
        return degrees

    def project(ring: Ring) -> Ring:
        points = np.array([*ring, ring[0]], dtype=float)
        degrees = in_degrees(points)
        lengths = np.hypot(*np.diff(points, axis=0).T)
        if lengths.max() > step:
            check_vertex_count(int(lengths.sum() / step))
            degrees = in_degrees(shapely.get_coordinates(shapely.LineString(points).segmentize(step)))
        return list(map(tuple, degrees.tolist()))

    return project
