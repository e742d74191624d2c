"""One layer through GDAL, as GeoJSON features. It loads GDAL only when it is called."""

import base64
import json
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import shapely

from db.core.words import say
from db.geometry.area import invalid_area
from db.geometry.cleaning import check_vertex_count

# Features, and the code or WKT of their coordinate system.
Layer: TypeAlias = tuple[list[dict[str, Any]], str | None]
# A file's layers, each with its name if the format has names, and the function that reads it.
Sources: TypeAlias = Sequence[tuple[str | None, Callable[[], Layer]]]

# More than this is a photo or the like, which would crowd out the other properties.
MAX_BINARY_BYTES = 10_000

_WKB_LINE = 2


def read_layer(path: str, driver: str, layer: int | str = 0, **options: bool) -> list[dict[str, Any]]:
    import pyogrio.errors  # type: ignore[import-untyped]

    _allow_only(driver)
    pyogrio.set_gdal_config_options(options)
    try:
        with warnings.catch_warnings(action="ignore"):
            meta, _, wkbs, columns = pyogrio.raw.read(path, layer=layer, force_2d=True, datetime_as_string=True)
    except UnicodeError as error:
        raise invalid_area(
            say("layer_encoding_wrong", "The layer's text is not in the encoding that it declares. Save it as UTF-8.")
        ) from error
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise invalid_area(
            say("layer_damaged", "The layer is damaged or incomplete: {detail!r}.", detail=str(error)[:200])
        ) from error
    if wkbs is None:
        return []
    kinds = zip(meta["ogr_types"], meta["ogr_subtypes"], strict=True)
    values = {
        name: [_plain(value, *kind) for value in column.tolist()]
        for name, column, kind in zip(meta["fields"], columns, kinds, strict=True)
    }
    return [
        {"type": "Feature", "geometry": geometry, "properties": {name: values[name][row] for name in values}}
        for row, geometry in enumerate(_geometries(wkbs))
    ]


def _allow_only(driver: str) -> None:
    """GDAL picks a driver by content, and some drivers follow paths and URLs. So all others are unregistered."""
    import pyogrio

    for _ in range(2):
        others = set(pyogrio.list_drivers()) - {driver}
        if not others and driver in pyogrio.list_drivers():
            return
        skipped = {*(pyogrio.get_gdal_config_option("GDAL_SKIP") or "").split(","), *others} - {driver, ""}
        pyogrio.set_gdal_config_options({"GDAL_SKIP": ",".join(skipped)})
        # No public call makes GDAL read GDAL_SKIP again, so pyproject.toml bounds pyogrio's version.
        pyogrio.core._register_drivers()
    raise RuntimeError(f"GDAL cannot be kept to its {driver} driver.")


def _geometries(wkbs: Any) -> list[object]:
    geometries = shapely.from_wkb(wkbs, on_invalid="fix")
    for row in np.flatnonzero(shapely.is_missing(geometries)):
        if wkbs[row] is not None and wkbs[row][1] != _WKB_LINE:
            raise invalid_area(
                say(
                    "feature_geometry_damaged",
                    "Feature {number} has a damaged geometry, or a 3D surface in place of a polygon.",
                    number=int(row) + 1,
                )
            )
    check_vertex_count(int(shapely.get_num_coordinates(geometries).sum()))
    return [text and json.loads(text) for text in shapely.to_geojson(geometries)]


def _plain(value: object, kind: str, subtype: str) -> object:
    match value:
        case float() if not math.isfinite(value):
            return None
        # A column of whole numbers or booleans arrives as floats when it has a null.
        case float() if kind in ("OFTInteger", "OFTInteger64"):
            return bool(value) if subtype == "OFSTBoolean" else int(value)
        case bytes():
            return base64.b64encode(value).decode() if len(value) <= MAX_BINARY_BYTES else None
        case None | str() | int() | float():
            return value
    return str(value)
