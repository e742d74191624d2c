"""Adding tasks for ground that a project does not cover yet. Each new task gets an ADD in the log."""

import asyncio
from dataclasses import dataclass, replace

import shapely
from sqlalchemy import TextClause, text, update

from db.access.rights import no_such_project
from db.accounts.retries import Retry
from db.accounts.users import User
from db.core.engine import AnyRow, Database, Runner, Transaction
from db.core.errors import Refusal
from db.core.words import say
from db.geometry.area import Area, Shape, bbox_of, oversized_area, polygons_of
from db.geometry.cleaning import check_vertex_count
from db.geometry.formats.reading import read_area
from db.geometry.spatial import as_geometry
from db.geometry.tasks.layout import MAX_TASKS, Layout, Plan, insert_tasks, plan_tasks
from db.geometry.tasks.preview import Preview, preview_tasks
from db.geometry.tasks.uncovered import uncovered
from db.mapping.bulk import Moves, require_changeable, write_moves
from db.mapping.kinds import ActionKind
from db.projects.create import area_digest
from db.projects.manage import managing
from db.projects.tables import projects

_OUTLINE = "ST_GeomFromWKB(:outline, 4326)"

# The pieces of a split cover just what their parent does, so only tasks without a parent matter.
_LAST_LAID = "SELECT number FROM tasks WHERE is_task_of(id, :project) AND parent_id IS NULL ORDER BY id DESC LIMIT 1"
_COVERING = text(f"""
    SELECT ST_AsBinary(geometry) FROM tasks
    WHERE is_task_of(id, :project) AND parent_id IS NULL AND geometry && {_OUTLINE}
""")
_LAYOUT = text(f"""
    SELECT zoom, clip, ST_AsBinary(area) AS area, ({_LAST_LAID}) AS last_laid FROM projects WHERE id = :project
""")
_END = text(f"""
    SELECT position, tasks AS highest, ({_LAST_LAID}) AS last_laid,
           (SELECT count(*) FROM task_heads WHERE is_task_of(task_id, :project)) AS tasks
    FROM project_totals WHERE project_id = :project
""")
_RETIRED_WITHIN = text(f"""
    SELECT h.number FROM task_heads h JOIN tasks t ON t.id = h.task_id
    WHERE state = 'RETIRED' AND h.task_id + 0 > 0 AND is_task_of(h.task_id + 0, :project)
      AND shares_ground({_OUTLINE}, geometry)
    ORDER BY h.number
""")
_ADDITIONS = "SELECT number, 0 AS position, 'TO_MAP' AS target FROM generate_series(:first + 0, :last + 0) number"


@dataclass(frozen=True, slots=True)
class ExtensionPreview:
    added: Preview | None
    """The new tasks, and the whole area with them. None if there is nothing to add."""
    retired: list[int]
    """The retired tasks in the area. Their ground counts as covered, because they can be restored."""


@dataclass(frozen=True, slots=True)
class _Extension:
    plan: Plan
    whole: Area
    last_laid: int
    """The plan holds for as long as no other extension has laid a task after this one."""


async def preview_extension(db: Database, manager: User, project: int, area: Area) -> ExtensionPreview:
    """What `extend_project` would do now. It writes nothing."""
    await require_changeable(db, manager, project)
    retired = await db.values(_RETIRED_WITHIN, project=project, outline=area.outline.wkb)
    if (extension := await _plan(db, project, area)) is None:
        return ExtensionPreview(None, retired)
    end = await _read(db, _END, project)
    added = await preview_tasks(db, extension.whole, extension.plan, end.highest)
    _check_room(end.tasks + added.task_count)
    return ExtensionPreview(added, retired)


async def extend_project(db: Database, manager: User, project: int, area: object, *, key: str | None = None) -> int:
    """The number of new tasks. `area` is an Area, or GeoJSON, and may overlap the project's."""
    await require_changeable(db, manager, project)
    ground = area if isinstance(area, Area) else await read_area(area)
    shapes = await asyncio.to_thread(area_digest, ground) if key else None
    retry = Retry.of(manager.id, key, "extend_project", project, shapes)
    # Planned beforehand, so that mappers wait only for the writing.
    extension = await _plan(db, project, ground)
    async with managing(db, manager, project) as transaction:
        if earlier := await retry.earlier_result(transaction):
            return earlier[0]
        end = await _read(transaction, _END, project)
        if extension and extension.last_laid != end.last_laid:
            extension = await _plan(transaction, project, ground)
        count = await _add(transaction, manager, project, extension, end) if extension else 0
        await retry.remember(transaction, [count])
        return count


async def _add(transaction: Transaction, manager: User, project: int, extension: _Extension, end: AnyRow) -> int:
    outline = {"area": as_geometry(extension.whole.outline), "bbox": extension.whole.bbox}
    await transaction.run(update(projects).filter_by(id=project).values(outline))
    count = await insert_tasks(transaction, project, extension.plan, existing=end.highest, born=end.position + 1)
    _check_room(end.tasks + count)
    numbers = {"first": end.highest + 1, "last": end.highest + count}
    return await write_moves(transaction, manager, Moves(project, ActionKind.ADD, _ADDITIONS, parameters=numbers))


async def _plan(db: Runner, project: int, area: Area) -> _Extension | None:
    layout = await _read(db, _LAYOUT, project)
    covering = await db.values(_COVERING, project=project, outline=area.outline.wkb)
    return await asyncio.to_thread(_extension, layout, covering, area)


def _extension(layout: AnyRow, covering: list[bytes], area: Area) -> _Extension | None:
    on_grid = layout.zoom is not None
    left = uncovered([Shape(area.outline, {})] if on_grid else area.shapes, covering)
    if not left:
        return None
    if on_grid:
        rest = Area(tuple(left), left[0].geometry, bbox_of(left[0].geometry))
        try:
            plan = plan_tasks(rest, Layout.GRID, layout.zoom, layout.clip)
        except Refusal as refusal:
            # Its advice to choose another zoom is of no use here.
            raise (_no_room() if refusal.field == "zoom" else refusal) from None
    else:
        plan = plan_tasks(replace(area, shapes=tuple(left)), Layout.FEATURES, None, layout.clip)
    whole = polygons_of(shapely.from_wkb(layout.area) | area.outline)
    check_vertex_count(int(shapely.get_num_coordinates(whole)))
    return _Extension(plan, Area((), whole, bbox_of(whole)), layout.last_laid)


async def _read(db: Runner, statement: TextClause, project: int) -> AnyRow:
    if (row := await db.row(statement, project=project)) is None:
        raise no_such_project()
    return row


def _check_room(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise _no_room()


def _no_room() -> Refusal:
    cause = say(
        "no_room_for_tasks",
        "The project would have more than {most:,} tasks, which is the limit. Make another project for this area.",
        most=MAX_TASKS,
    )
    return oversized_area(cause)
