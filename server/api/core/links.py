"""Links to the types that contain the types which link to them, as a project holds tasks and a task names it.

A schema is a graph, and imports must not be. So these types are named here, and found when they are needed.
"""

from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import strawberry

from db.mapping import model
from db.mapping.tasks import get_tasks
from db.projects.projects import get_projects, get_seen_projects
from server.api.core.context import Info
from server.api.core.ids import NODE_TYPES

if TYPE_CHECKING:
    from server.api.mapping.types import Action, Task
    from server.api.organisations.types import Team
    from server.api.projects.types import Project
    from server.api.talk.forums.types import Forum
    from server.api.talk.messages.types import Message

ProjectLink: TypeAlias = Annotated["Project", strawberry.lazy("server.api.projects.types")]
TaskLink: TypeAlias = Annotated["Task", strawberry.lazy("server.api.mapping.types")]
ActionLink: TypeAlias = Annotated["Action", strawberry.lazy("server.api.mapping.types")]
TeamLink: TypeAlias = Annotated["Team", strawberry.lazy("server.api.organisations.types")]
ForumLink: TypeAlias = Annotated["Forum", strawberry.lazy("server.api.talk.forums.types")]
MessageLink: TypeAlias = Annotated["Message", strawberry.lazy("server.api.talk.messages.types")]


def presenter(id_kind: str) -> Any:
    """The function that turns a record of the database interface into an object of that type."""
    return NODE_TYPES[id_kind].of


async def find_project(info: Info, number: int) -> "Project | None":
    """None unless it exists for the viewer."""
    project = await info.context.find(get_seen_projects, (info.context.viewer or 0, number))
    if project is None:
        return None
    info.context.reads.know(get_projects, {number: project})
    presented: Project = presenter("Project")(project)
    return presented


async def load_project(info: Info, project: int) -> "Project":
    """With no access check: for the project of something that has passed one."""
    presented: Project = presenter("Project")(await info.context.get(get_projects, project))
    return presented


async def load_task(info: Info, task: int) -> "Task":
    presented: Task = presenter("Task")(await info.context.get(get_tasks, task))
    return presented


def present_action(action: model.Action) -> "Action":
    presented: Action = presenter("Action")(action)
    return presented
