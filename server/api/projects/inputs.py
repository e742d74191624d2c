"""A project's settings, as clients send them."""

from datetime import datetime
from typing import cast

import strawberry

from db.access.rights import ProjectStatus, Role
from db.accounts.levels import Level
from db.geometry.tasks.layout import Layout
from db.projects.settings import DEFAULT_LOCK_SECONDS, Difficulty, Priority, ProjectSettings
from server.api.core.areas import AreaInput
from server.api.core.declare import doc, given, input_type, optional
from server.api.core.ids import number_of

_IDS = {"organisation": "Organisation", "licence": "Licence"}


@input_type
class ProjectOptions:
    """The settings that are given in the same way to a new project and to an existing one."""

    instructions: str | None = optional("What to map, and how.")
    task_instructions: str | None = optional("May hold `{x}`, `{y}`, `{z}` and a task's properties.")
    language: str | None = optional("The BCP 47 tag of its own texts. A new project is in `en`.")
    imagery: str | None = optional("An editor's imagery id such as `Bing`, or a tile URL template.")
    changeset_comment: str | None = optional("What editors propose as the comment of an upload.")
    due_at: datetime | None = optional("When the work should be done. Null removes it.")
    priority: Priority | None = optional("How soon the work is needed. MEDIUM at first.")
    difficulty: Difficulty | None = optional("How hard it is to map. MODERATE at first.")
    restrict_mapping: bool | None = optional("Only members with a role may map.")
    restrict_checking: bool | None = optional("Only checkers and managers may check.")
    map_level: Level | None = optional("The least level to map. By default BEGINNER, which everyone has.")
    check_level: Level | None = optional("The least level to check. By default BEGINNER, which everyone has.")
    licence: strawberry.ID | None = optional("The terms of its imagery. Null removes them.")
    allow_self_checking: bool | None = optional("Users may check their own work.")
    messages_enabled: bool | None = optional("Off hides the messages, and keeps them.")
    forums_enabled: bool | None = optional("Off hides the forums, and keeps them.")
    organisation: strawberry.ID | None = optional("You must manage it, and the one that the project leaves.")

    def settings(self, *names: str) -> ProjectSettings:
        """Those of these options that were given, and of the further fields of these names."""
        known = {*names, *ProjectOptions.__annotations__}
        values = {name: value for name, value in given(self).items() if name in known}
        for name, kind in _IDS.items():
            if name in values:
                id = values.pop(name)
                values[f"{name}_id"] = None if id is None else number_of(id, kind, name)
        return cast(ProjectSettings, values)


@input_type
class TeamRoleInput:
    """The role that every member of a team gets."""

    team: strawberry.ID = doc("One that you can see.")
    role: Role = doc("The role.")


@input_type
class ProjectInput(ProjectOptions):
    """A new project. All its settings hold from its first moment."""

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
    teams: list[TeamRoleInput] | None = doc("The teams that get a role in it.", default=None)
    campaigns: list[strawberry.ID] | None = doc("The campaigns that it is in.", default=None)

    def team_roles(self) -> dict[int, Role]:
        return {number_of(each.team, "Team", "teams"): each.role for each in self.teams or ()}


@input_type
class ProjectChanges(ProjectOptions):
    """What is left out stays as it is. Null is only for removing the due date, the licence or the organisation."""

    name: str | None = optional("One line.")
    description: str | None = optional("What the project is for.")
    lock_seconds: int | None = optional("How long locks last from now on.")
    status: ProjectStatus | None = optional("Leaving PUBLISHED releases every lock.")
    private: bool | None = optional("A private project exists only for its members and admins.")

    def changes(self) -> ProjectSettings:
        return self.settings(*ProjectChanges.__annotations__)
