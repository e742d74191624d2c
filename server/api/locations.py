"""Locations such as districts, and the tasks and projects in them."""

import strawberry

from db.accounts.users import require_admin
from db.locations import edit, locations
from db.mapping import model
from server.api import ids
from server.api.areas import AreaInput
from server.api.context import Info
from server.api.declare import copied, doc, field, object_type, priced
from server.api.paging import Connection, connection
from server.api.payloads import Payload, mutation
from server.api.scalars import GeoJSON
from server.api.snapshots import Progress


def location_number(id: strawberry.ID, field: str = "location") -> int:
    return ids.number_of(id, "Location", field)


@object_type
class Location:
    """A boundary such as a district. A task is in it if they share ground: touching an edge does not count."""

    number: strawberry.Private[int]
    id: strawberry.ID = doc("For the `location` filters and the mutations.")
    name: str = doc("One line. Several locations may have the same.")
    kind: str = doc("Such as `district`.")
    bbox: list[float] = doc("West, south, east, north. West exceeds east across the 180th meridian.")

    @classmethod
    def of(cls, record: locations.Location) -> "Location":
        return copied(cls, record, number=record.id, id=ids.encode("Location", record.id))

    @priced(cost=500)
    async def boundary(self, info: Info) -> GeoJSON:
        """Its outline, a MultiPolygon."""
        return GeoJSON(await info.context.get(locations.get_boundaries, self.number))

    @priced(cost=200)
    async def progress(self, info: Info) -> Progress:
        """Of its tasks in all projects that the viewer can see."""
        return Progress.of(await info.context.get(locations.get_location_progress, self.number, info.context.viewer))


@object_type
class ProjectLocation:
    """The part of a project that is in one location."""

    project: strawberry.Private[int]
    location: Location = doc("The location.")

    @priced(cost=50)
    async def progress(self, info: Info) -> Progress:
        """Of the project's tasks there. A task on a border counts on both sides."""
        return Progress.of(await info.context.get(locations.get_progress_within, (self.project, self.location.number)))


@object_type
class ProjectLocations:
    number: strawberry.Private[int]

    @field
    async def locations(
        self, info: Info, kind: str | None = None, first: int = 50, after: str | None = None
    ) -> Connection[ProjectLocation]:
        """The locations in which it has tasks, each with the progress there, in the order of loading."""

        def present(record: locations.Location) -> ProjectLocation:
            return ProjectLocation(project=self.number, location=Location.of(record))

        return await connection(info, present, first, after, locations.list_project_locations, kind, parent=self.number)


@object_type
class TaskLocations:
    record: strawberry.Private[model.Task]

    @field
    async def locations(
        self, info: Info, kind: str | None = None, first: int = 10, after: str | None = None
    ) -> Connection[Location]:
        """The locations with which it shares ground, in the order of loading."""
        listing = locations.list_task_locations
        return await connection(info, Location.of, first, after, listing, kind, parent=self.record.id)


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
