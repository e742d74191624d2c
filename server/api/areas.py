"""Areas as clients send them."""

import asyncio

from db.errors import ErrorCode, Refusal
from db.geometry.area import Area
from db.geometry.geojson import read_geojson
from server.api.declare import doc, input_type
from server.api.scalars import GeoJSON


@input_type
class AreaInput:
    """One or more polygons."""

    geojson: GeoJSON | None = doc("A geometry, a Feature or a FeatureCollection.", default=None)

    async def read(self) -> Area:
        if self.geojson is None:
            raise Refusal(ErrorCode.INVALID_INPUT, "Give the area as `geojson`.", "area")
        return await asyncio.to_thread(read_geojson, self.geojson)
