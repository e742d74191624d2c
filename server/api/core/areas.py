"""Areas as clients send them."""

import asyncio
import base64

from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from db.geometry.area import Area
from db.geometry.formats.reading import read_area, read_area_file
from server.api.core.declare import doc, input_type
from server.api.core.scalars import GeoJSON


@input_type
class FileInput:
    """GeoJSON, KML, KMZ, a zipped shapefile, a GeoPackage, FlatGeobuf, TopoJSON, Esri JSON, OSM XML, GPX or .poly."""

    name: str = doc("For messages. The content decides the format.")
    base64: str = doc("The file's bytes. Line breaks are allowed.")


@input_type
class AreaInput:
    """One or more polygons or closed lines. Give exactly one of `geojson` and `file`."""

    geojson: GeoJSON | None = doc("A geometry, a Feature or a FeatureCollection.", default=None)
    file: FileInput | None = doc("Other coordinate systems are reprojected.", default=None)
    layer: str | None = doc("The one layer, or file in a zip, to read. By default all count.", default=None)

    async def read(self) -> Area:
        if (self.geojson is None) == (self.file is None):
            cause = say("area_needs_one_source", "Give the area as exactly one of `geojson` and `file`.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "area")
        if self.file is not None:
            content = await asyncio.to_thread(_decoded, self.file.base64)
            return await read_area_file(self.file.name, content, layer=self.layer)
        if self.layer:
            cause = say("layer_needs_file", "Only a `file` has layers, so `geojson` takes no `layer`.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "area")
        return await read_area(self.geojson)


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        cause = say("file_not_base64", "The file's `base64` is not base64: {detail}.", detail=str(error))
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "area") from None
