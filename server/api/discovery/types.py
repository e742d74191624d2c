"""What helps someone choose a project."""

import strawberry

from db.discovery.favourites import get_favourites
from db.projects import projects
from db.projects.settings import Difficulty, Priority
from server.api.core.context import Info
from server.api.core.declare import field, object_type, priced


@object_type
class ProjectDiscovery:
    record: strawberry.Private[projects.Project]

    @field
    def priority(self) -> Priority:
        """How soon its work is needed."""
        return Priority(self.record.priority)

    @field
    def difficulty(self) -> Difficulty:
        """How hard it is to map."""
        return Difficulty(self.record.difficulty)

    @priced(cost=50)
    async def area_km2(self, info: Info) -> float:
        """The size of its area in square kilometres."""
        return await info.context.get(projects.get_sizes, self.record.id)

    @field
    async def viewer_favourite(self, info: Info) -> bool:
        """Whether it is one of the viewer's favourites."""
        return bool(await info.context.find(get_favourites, self.record.id, info.context.viewer))
