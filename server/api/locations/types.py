"""Locations such as districts, and the tasks and projects in them."""

import strawberry

from db.locations import locations
from db.mapping import model
from db.reports.by_location import get_location_progress, get_progress_within
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import copied, doc, field, object_type, priced
from server.api.core.paging import Connection, connection
from server.api.core.scalars import GeoJSON
from server.api.snapshots.types import Progress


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
        return Progress.of(await info.context.get(get_location_progress, self.number, info.context.viewer))


@object_type
class ProjectLocation:
    """The part of a project that is in one location."""

    project: strawberry.Private[int]
    location: Location = doc("The location.")

    @priced(cost=50)
    async def progress(self, info: Info) -> Progress:
        """Of the project's tasks there. A task on a border counts on both sides."""
        return Progress.of(await info.context.get(get_progress_within, (self.project, self.location.number)))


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
