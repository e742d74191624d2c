"""Reading projects."""

from datetime import datetime

import strawberry

from db.mapping.history import get_actions, list_project_history
from db.mapping.model import ActionKind, TaskState, task_id
from db.mapping.snapshots import get_progress, get_task_states
from db.mapping.tasks import get_tasks, list_tasks
from db.paging import Key
from db.projects import projects
from db.projects.projects import ProjectStatus
from server.api.context import Info
from server.api.declare import copied, doc, field, object_type, priced
from server.api.editors import ProjectLinks
from server.api.flags import ProjectFlags
from server.api.forums import ProjectForums
from server.api.ids import Node
from server.api.locations import ProjectLocations, location_number
from server.api.markdown import html_field, rendered
from server.api.members import ProjectMembers
from server.api.paging import Connection, connection
from server.api.reports import ProjectReports
from server.api.scalars import GeoJSON
from server.api.snapshots import Progress, TaskStates
from server.api.tasks import Action, Task
from server.api.triggers import ProjectTriggers
from server.api.users import User, load_user, user_number


@object_type
class Project(
    ProjectMembers,
    ProjectReports,
    ProjectFlags,
    ProjectLocations,
    ProjectTriggers,
    ProjectForums,
    ProjectLinks,
    Node,
    id_kind="Project",
):
    """An area that is split into tasks, and the log of all work on them."""

    record: strawberry.Private[projects.Project]
    number: int = doc("Unique on this server.")
    name: str = doc("One line.")
    description: str = doc("What the project is for.")
    instructions: str = doc("What to map, and how.")
    task_instructions: str = doc("Shown with each task. May hold `{x}`, `{y}`, `{z}` and a task's properties.")
    imagery: str = doc("An editor's imagery id such as `Bing`, or a tile URL template. Empty for the default.")
    changeset_comment: str = doc("What editors propose as the comment of an upload.")
    due_at: datetime | None = doc("When the work should be done.")
    restrict_mapping: bool = doc("Whether only members with a role may map.")
    restrict_checking: bool = doc("Whether only checkers and managers may check.")
    allow_self_checking: bool = doc("Whether users may check their own work.")
    messages_enabled: bool = doc("Whether members can send each other messages.")
    forums_enabled: bool = doc("Whether members have forums.")
    status: ProjectStatus = doc("Whether it is open for work.")
    private: bool = doc("A private project exists only for its members and admins.")
    lock_seconds: int = doc("How long a new lock lasts.")
    bbox: list[float] = doc("West, south, east, north. West exceeds east across the 180th meridian.")
    zoom: int | None = doc("The map zoom of the grid's squares. Null for one task per feature.")
    created_at: datetime = doc("When it was created.")

    @classmethod
    def of(cls, record: projects.Project) -> "Project":
        return copied(cls, record, record=record, number=record.id)

    def identity(self) -> Key:
        return (self.number,)

    @html_field
    async def description_html(self) -> str:
        """The description's Markdown as sanitised HTML."""
        return await rendered(self.description)

    @html_field
    async def instructions_html(self) -> str:
        """The instructions' Markdown as sanitised HTML."""
        return await rendered(self.instructions)

    @field
    async def created_by(self, info: Info) -> User:
        """Who created it."""
        return await load_user(info, self.record.created_by)

    @field
    async def started_at(self, info: Info) -> datetime | None:
        """The time of its first action. For an imported project, that is before `createdAt`."""
        first = await info.context.find(get_actions, (self.number, 1))
        return first.at if first else None

    @priced(cost=500)
    async def area(self, info: Info) -> GeoJSON:
        """Its outline, a MultiPolygon."""
        return GeoJSON(await info.context.get(projects.get_areas, self.number))

    @priced(cost=500)
    async def priority_area(self, info: Info) -> GeoJSON | None:
        """Where `mapRandom` sends mappers first: a MultiPolygon of all priority areas."""
        area = await info.context.find(projects.get_priority_areas, self.number)
        return None if area is None else GeoJSON(area)

    @field
    async def task(self, info: Info, number: int) -> Task | None:
        """Null when there is none of that number."""
        task = await info.context.find(get_tasks, task_id(self.number, number))
        return Task.of(task) if task else None

    @field
    async def tasks(
        self,
        info: Info,
        states: list[TaskState] | None = None,
        bbox: list[float] | None = None,
        location: strawberry.ID | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> Connection[Task]:
        """
        By task number. `bbox` is west, south, east, north, and keeps the tasks that meet that box. `location`
        keeps those that share ground with it.
        """
        place = None if location is None else location_number(location)
        return await connection(info, Task.of, first, after, list_tasks, states, bbox, place, parent=self.number)

    @priced(cost=500)
    async def task_states(self, info: Info, as_of: datetime | None = None) -> TaskStates:
        """The state of every task in one consistent snapshot: now, or as it was at `asOf`."""
        return TaskStates.of(await info.context.get(get_task_states, self.number, as_of))

    @field
    async def progress(self, info: Info) -> Progress:
        """How far it is."""
        return Progress.of(await info.context.get(get_progress, self.number))

    @field
    async def history(
        self,
        info: Info,
        kinds: list[ActionKind] | None = None,
        by: strawberry.ID | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[Action]:
        """Every action of the project, newest first."""
        author = None if by is None else user_number(by, "by")
        return await connection(info, Action.of, first, after, list_project_history, kinds, author, parent=self.number)


async def find_project(info: Info, number: int) -> Project | None:
    project = await info.context.find(projects.get_visible_projects, number, info.context.viewer)
    return Project.of(project) if project else None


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
