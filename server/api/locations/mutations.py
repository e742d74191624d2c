"""Loading, changing and deleting locations."""

import strawberry

from db.accounts.users import require_admin
from db.locations import edit
from server.api.core.areas import AreaInput
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.payloads import Payload, mutation
from server.api.locations.types import Location, location_number


@object_type
class LocationsPayload(Payload):
    """The locations that were loaded."""

    locations: list[Location] = doc("In the file's order. Empty on a refusal.", default_factory=list)


@object_type
class LocationPayload(Payload):
    """The location as the mutation left it."""

    location: Location | None = doc("Null on a refusal.", default=None)


@object_type
class LocationMutations:
    @mutation
    async def load_locations(self, info: Info, area: AreaInput, name_property: str, kind: str) -> LocationsPayload:
        """
        Admins only. One location for each feature that has a polygon, named by its property `nameProperty`: all
        of them or none, and at most 10,000. Tasks are indexed against them in the background.
        """
        # Before the area is read, which is costly.
        require_admin(admin := info.context.user)
        loaded = await edit.load_locations(info.context.db, admin, await area.read(), name_property, kind)
        return LocationsPayload(locations=[Location.of(record) for record in loaded])

    @mutation
    async def replace_location_boundary(self, info: Info, location: strawberry.ID, area: AreaInput) -> LocationPayload:
        """Admins only. All of the area's polygons become the boundary. The index follows in the background."""
        require_admin(admin := info.context.user)
        record = await edit.replace_boundary(info.context.db, admin, location_number(location), await area.read())
        return LocationPayload(location=Location.of(record))

    @mutation
    async def delete_location(self, info: Info, location: strawberry.ID) -> Payload:
        """Admins only. Its tasks and projects stay."""
        await edit.delete_location(info.context.db, info.context.user, location_number(location))
        return Payload()
