"""A manager's changes to a project itself."""

from sqlalchemy import func, select, update

from db.accounts.users import User
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from db.geometry.area import Area
from db.geometry.spatial import as_geometry
from db.projects.manage import managing
from db.projects.settings import ProjectSettings, checked_settings
from db.projects.tables import projects

# Who may see an archived project can still change.
_EVEN_ARCHIVED = {"status", "private"}


async def update_project(db: Database, manager: User, project: int, settings: ProjectSettings) -> None:
    values = checked_settings(settings)
    async with managing(db, manager, project, even_archived=values.keys() <= _EVEN_ARCHIVED) as transaction:
        if values:
            await transaction.run(update(projects).where(projects.c.id == project).values(values))


async def set_priority_area(db: Database, manager: User, project: int, area: Area | None) -> None:
    """Tasks that share ground with it are served first. It replaces the one before."""
    outline = None if area is None else as_geometry(area.outline)
    async with managing(db, manager, project) as transaction:
        overlaps = select(func.shares_ground(outline, projects.c.area)).where(projects.c.id == project)
        if area is not None and not await transaction.value(overlaps):
            cause = say("priority_area_outside", "The priority area lies outside the project's area.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "area")
        await transaction.run(update(projects).where(projects.c.id == project).values(priority_area=outline))


async def delete_project(db: Database, manager: User, project: int, confirmed_name: str) -> None:
    """Its tasks, its log and all else that belongs to it go for good."""
    async with managing(db, manager, project, even_archived=True) as transaction:
        if await transaction.value(select(projects.c.name).where(projects.c.id == project)) != confirmed_name:
            cause = say("project_name_not_confirmed", "Confirm with the project's exact name.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "confirm_name")
        await transaction.run(select(func.delete_project(project)))
