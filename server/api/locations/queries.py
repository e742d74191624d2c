"""Finding locations."""

import strawberry

from db.locations import locations
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.paging import Connection, connection
from server.api.locations.types import Location, location_number


@object_type
class LocationQueries:
    @field
    async def location(self, info: Info, id: strawberry.ID) -> Location | None:
        """Null when there is none."""
        record = await info.context.find(locations.get_locations, location_number(id, "id"))
        return Location.of(record) if record else None

    @field
    async def locations(
        self,
        info: Info,
        search: str | None = None,
        kind: str | None = None,
        bbox: list[float] | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[Location]:
        """
        In the order of loading. Every word of `search` must stand in the name. `bbox` is west, south, east, north,
        and keeps the locations that meet that box.
        """
        return await connection(info, Location.of, first, after, locations.list_locations, search, kind, bbox)
