"""Finding projects."""

import strawberry

from db.access.rights import ProjectStatus
from db.projects import projects
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.links import find_project
from server.api.core.paging import Connection, connection
from server.api.locations.types import location_number
from server.api.projects.types import Project


@object_type
class ProjectQueries:
    @field
    async def project(self, info: Info, number: int) -> Project | None:
        """Null when missing or hidden: the two look the same."""
        return await find_project(info, number)

    @field
    async def projects(
        self,
        info: Info,
        search: str | None = None,
        bbox: list[float] | None = None,
        statuses: list[ProjectStatus] | None = None,
        location: strawberry.ID | None = None,
        first: int = 20,
        after: str | None = None,
    ) -> Connection[Project]:
        """
        Newest first. Every word of `search` must stand in the name or the description. `bbox` is west, south,
        east, north, and keeps the projects whose area meets that box. `location` keeps those with a task in it.
        """
        filters = (search, bbox, statuses, None if location is None else location_number(location))
        return await connection(info, Project.of, first, after, projects.list_projects, info.context.viewer, *filters)
