"""Finding projects."""

from db.discovery.finding import Within
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.links import find_project
from server.api.discovery.listing import projects_field
from server.api.projects.types import Project


@object_type
class ProjectQueries:
    @field
    async def project(self, info: Info, number: int) -> Project | None:
        """Null when missing or hidden: the two look the same."""
        return await find_project(info, number)

    projects = projects_field(Within.SITE)
