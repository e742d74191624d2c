"""Creating a project and its tasks, whole or not at all."""

import asyncio
import hashlib
import unicodedata

from sqlalchemy import func, insert, select, text

from db.access.rights import ProjectStatus, Role, no_such_project
from db.accounts.retries import Retry, enum_value
from db.accounts.tables import users
from db.accounts.users import USER_COLUMNS, Origin, User, require_active, user_from
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.text import checked_line
from db.core.words import say
from db.geometry.area import Area
from db.geometry.formats.reading import read_area
from db.geometry.spatial import as_geometry
from db.geometry.tasks.layout import Layout, insert_tasks, plan_tasks
from db.geometry.tasks.preview import Preview, preview_tasks
from db.projects.projects import PROJECT_COLUMNS, Project, get_visible_projects, project_from
from db.projects.settings import DEFAULT_LOCK_SECONDS, checked_settings
from db.projects.tables import members, projects

_MANY_TASKS = 5_000
_ANALYZE = text("ANALYZE (SKIP_LOCKED) tasks (id), task_heads (task_id, state, holder_id, expires_at)")


def require_creator(user: User) -> None:
    require_active(user)
    if not (user.is_admin or user.may_create_projects):
        cause = say("may_not_create_projects", "You may not create projects. An admin can grant you that right.")
        raise Refusal(ErrorCode.FORBIDDEN, cause)


async def find_creator(db: Database, name: str) -> User:
    """The one user who signs in under this name, if they may create projects."""
    name = unicodedata.normalize("NFC", checked_line(name, "user"))
    named = func.lower(users.c.name) == func.lower(name)
    rows = await db.rows(select(*USER_COLUMNS).where(named, users.c.origin.in_([Origin.LOCAL, Origin.OSM])))
    if not rows:
        raise Refusal(ErrorCode.NOT_FOUND, say("no_user_of_name", "There is no user called {name}.", name=name), "user")
    if len(rows) > 1:
        cause = say("user_name_ambiguous", "Several users are called {name}.", name=name)
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "user")
    require_creator(user := user_from(rows[0]))
    return user


async def preview_project(
    db: Database, area: Area, *, layout: Layout = Layout.GRID, zoom: int | None = None, clip: bool = True
) -> Preview:
    """The tasks that `create_project` would lay. It reads no stored data, and writes nothing."""
    return await preview_tasks(db, area, await asyncio.to_thread(plan_tasks, area, layout, zoom, clip))


async def create_project(
    db: Database,
    user: User,
    name: str,
    area: object,
    *,
    description: str = "",
    layout: Layout = Layout.GRID,
    zoom: int | None = None,
    clip: bool = True,
    private: bool = False,
    draft: bool = False,
    lock_seconds: int = DEFAULT_LOCK_SECONDS,
    key: str | None = None,
) -> Project:
    """`area` is an Area, or GeoJSON, parsed or as text. The user becomes the project's first manager."""
    require_creator(user)
    values = checked_settings(
        {
            "name": name,
            "description": description,
            "lock_seconds": lock_seconds,
            "private": private,
            "status": ProjectStatus.DRAFT if draft else ProjectStatus.PUBLISHED,
        }
    )
    ground = area if isinstance(area, Area) else await read_area(area)
    plan = await asyncio.to_thread(plan_tasks, ground, layout, zoom, clip)
    shapes = await asyncio.to_thread(_digest, ground) if key else None
    asked = values | {"status": enum_value("ProjectStatus", values["status"])}
    retry = Retry.of(user.id, key, "create_project", asked, shapes, enum_value("Layout", layout), zoom, clip)

    async with db.transaction(patient=True) as transaction:
        if earlier := await retry.earlier_result(transaction):
            for project in (await get_visible_projects(transaction, user.id, earlier)).values():
                return project
            raise no_such_project()
        values |= {"area": as_geometry(ground.outline), "bbox": ground.bbox, "zoom": plan.zoom}
        project = project_from(
            await transaction.one(insert(projects).values(created_by=user.id, **values).returning(*PROJECT_COLUMNS))
        )
        count = await insert_tasks(transaction, project.id, plan)
        await transaction.run(insert(members).values(project_id=project.id, user_id=user.id, role=Role.MANAGER))
        await retry.remember(transaction, [project.id])
        if count >= _MANY_TASKS:
            # Plans made for small tables would otherwise scan these until autovacuum comes round.
            await transaction.run(_ANALYZE)
    return project


def _digest(area: Area) -> bytes:
    digest = hashlib.sha256()
    for shape in area.shapes:
        digest.update(shape.geometry.wkb + ascii(shape.properties).encode())
    return digest.digest()
