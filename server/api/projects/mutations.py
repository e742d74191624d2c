"""What managers do to a project as a whole."""

from datetime import datetime
from typing import cast

import strawberry

from db.access.rights import ProjectStatus, require_managing
from db.geometry.tasks.layout import Layout
from db.mapping import bulk
from db.mapping.bulk import BulkChange
from db.moderation.erasing import redact_action
from db.moderation.reverting import revert_user
from db.projects import edit
from db.projects.create import create_project, require_creator
from db.projects.settings import DEFAULT_LOCK_SECONDS, ProjectSettings
from server.api.accounts.types import user_number
from server.api.core.areas import AreaInput
from server.api.core.context import Info
from server.api.core.declare import doc, given, input_type, object_type, optional
from server.api.core.links import find_project, load_task
from server.api.core.payloads import Payload, mutation
from server.api.mapping.mutations import TaskPayload
from server.api.mapping.types import Action
from server.api.projects.payloads import BulkPayload, ProjectPayload, changed_project
from server.api.projects.types import Project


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


@input_type
class ProjectChanges:
    """What is left out stays as it is. Only `dueAt` may be null."""

    name: str | None = optional("One line.")
    description: str | None = optional("What the project is for.")
    instructions: str | None = optional("What to map, and how.")
    task_instructions: str | None = optional("May hold `{x}`, `{y}`, `{z}` and a task's properties.")
    imagery: str | None = optional("An editor's imagery id such as `Bing`, or a tile URL template.")
    changeset_comment: str | None = optional("What editors propose as the comment of an upload.")
    due_at: datetime | None = optional("When the work should be done. Null removes it.")
    lock_seconds: int | None = optional("How long locks last from now on.")
    status: ProjectStatus | None = optional("Leaving PUBLISHED releases every lock.")
    private: bool | None = optional("A private project exists only for its members and admins.")
    restrict_mapping: bool | None = optional("Only members with a role may map.")
    restrict_checking: bool | None = optional("Only checkers and managers may check.")
    allow_self_checking: bool | None = optional("Users may check their own work.")
    messages_enabled: bool | None = optional("Off hides the messages, and keeps them.")
    forums_enabled: bool | None = optional("Off hides the forums, and keeps them.")


@object_type
class ProjectMutations:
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

    @mutation
    async def update_project(self, info: Info, project: int, changes: ProjectChanges) -> ProjectPayload:
        """Managers only. Edits, publishes or archives a project. An archived one takes only `status` and `private`."""
        await edit.update_project(info.context.db, info.context.user, project, cast(ProjectSettings, given(changes)))
        return await changed_project(info, project)

    @mutation
    async def set_priority_area(self, info: Info, project: int, area: AreaInput | None = None) -> ProjectPayload:
        """Managers only. Its polygons replace the project's priority areas. Null removes them."""
        db, manager = info.context.db, info.context.user
        await require_managing(db, manager, project)
        await edit.set_priority_area(db, manager, project, await area.read() if area else None)
        return await changed_project(info, project)

    @mutation
    async def change_all_tasks(
        self, info: Info, project: int, change: BulkChange, key: str | None = None
    ) -> BulkPayload:
        """Managers only. Marks all mapped, good or bad, or resets. Ends those tasks' locks, and earns no credit."""
        changed = await bulk.change_all_tasks(info.context.db, info.context.user, project, change, key=key)
        return BulkPayload(project=await find_project(info, project), changed=changed)

    @mutation
    async def revert_user(self, info: Info, project: int, user: strawberry.ID, key: str | None = None) -> BulkPayload:
        """Managers only. Strikes the user's outcomes and undos so far, and the verdicts on what they mapped."""
        changed = await revert_user(info.context.db, info.context.user, project, user_number(user), key=key)
        return BulkPayload(project=await find_project(info, project), changed=changed)

    @mutation
    async def redact_action(self, info: Info, project: int, position: int) -> TaskPayload:
        """Managers only. Erases an action's text for good. The action stays."""
        action = await redact_action(info.context.db, info.context.user, project, position)
        return TaskPayload(task=await load_task(info, action.task_id), action=Action.of(action))

    @mutation
    async def delete_project(self, info: Info, project: int, confirm_name: str) -> Payload:
        """Managers only. Erases the project and all its history for good."""
        await edit.delete_project(info.context.db, info.context.user, project, confirm_name)
        return Payload()
