"""What managers do to a project as a whole."""

from db.geometry.layout import Layout
from db.projects.create import create_project, require_creator
from db.projects.settings import DEFAULT_LOCK_SECONDS
from server.api.areas import AreaInput
from server.api.context import Info
from server.api.declare import doc, input_type, object_type
from server.api.payloads import Payload, mutation
from server.api.projects import Project


@input_type
class ProjectInput:
    """A new project."""

    name: str = doc("One line.")
    description: str = doc("What the project is for.", default="")
    area: AreaInput = doc("All of its polygons count.")
    layout: Layout = doc("How the area becomes tasks.", default=Layout.GRID)
    zoom: int | None = doc(
        "The map zoom of the grid's squares. Left out, one that suits the area is chosen.", default=None
    )
    clip: bool = doc("Cut the grid's squares at the area's edge.", default=True)
    private: bool = doc("A private project exists only for its members and admins.", default=False)
    draft: bool = doc("By default a project is published at once, and open.", default=False)
    lock_seconds: int = doc("How long a lock lasts. From 1.", default=DEFAULT_LOCK_SECONDS)


@object_type
class ProjectPayload(Payload):
    """The project as the mutation left it."""

    project: Project | None = doc("Null on a refusal, or when the viewer may no longer see it.", default=None)


@object_type
class ManagingMutations:
    @mutation
    async def create_project(self, info: Info, input: ProjectInput, key: str | None = None) -> ProjectPayload:
        """For admins and those whom they have granted the right. The creator becomes its manager."""
        require_creator(info.context.user)
        project = await create_project(
            info.context.db,
            info.context.user,
            input.name,
            await input.area.read(),
            description=input.description,
            layout=input.layout,
            zoom=input.zoom,
            clip=input.clip,
            private=input.private,
            draft=input.draft,
            lock_seconds=input.lock_seconds,
            key=key,
        )
        return ProjectPayload(project=Project.of(project))
