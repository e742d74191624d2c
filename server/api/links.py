"""Links back to types that are defined later, because they in turn contain the types that link to them."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

import strawberry

from db.mapping import model
from db.mapping.tasks import get_tasks
from db.projects.projects import get_projects
from server.api.context import Info

if TYPE_CHECKING:
    from server.api.projects import Project
    from server.api.tasks import Action, Task

ProjectLink: TypeAlias = Annotated["Project", strawberry.lazy("server.api.projects")]
TaskLink: TypeAlias = Annotated["Task", strawberry.lazy("server.api.tasks")]
ActionLink: TypeAlias = Annotated["Action", strawberry.lazy("server.api.tasks")]


async def load_project(info: Info, project: int) -> "Project":
    """With no access check: for the project of something that has passed one."""
    from server.api.projects import Project

    return Project.of(await info.context.get(get_projects, project))


async def load_task(info: Info, task: int) -> "Task":
    from server.api.tasks import Task

    return Task.of(await info.context.get(get_tasks, task))


def present_action(action: model.Action) -> "Action":
    from server.api.tasks import Action

    return Action.of(action)
