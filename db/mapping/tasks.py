"""Reading tasks. Functions that take no viewer are for projects that have passed the access rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import JSON, ColumnElement, Integer, any_, cast, column, func, intersect, literal_column, select, table

from db.access.rights import is_visible
from db.core.engine import Runner, among, plus_zero
from db.core.paging import PARENT, Listing, cursor_kind
from db.core.prepared import Query, prepared
from db.geometry.spatial import JsonText, as_geojson, as_json_text, meets_box
from db.geometry.tasks.split import Tile
from db.locations.filters import tasks_in
from db.mapping.model import Task, task_from
from db.mapping.states import TaskState
from db.mapping.tables import task_heads, tasks

_HEAD = func.to_json(task_heads.table_valued(), type_=JSON)
_SENT_BACK = table("tasks_sent_back", column("task_id"), column("mapper_id"))


@dataclass(frozen=True, slots=True)
class TaskShape:
    geometry: JsonText
    properties: JsonText
    tile: Tile | None


def in_project(task: ColumnElement[int], project: ColumnElement[int]) -> ColumnElement[bool]:
    first, last = (func.task_id(cast(project, Integer), literal_column(n)) for n in ("1", "2147483647"))
    return task.between(first, last)


@prepared
def _heads(ids: Sequence[int]) -> Query:
    return select(_HEAD).where(among(task_heads.c.task_id, ids))


async def get_tasks(db: Runner, ids: Sequence[int]) -> dict[int, Task]:
    heads = await db.values(_heads(ids))
    return {head["task_id"]: task_from(head) for head in heads}


async def get_children(db: Runner, parents: Sequence[int]) -> dict[int, list[Task]]:
    query = select(_HEAD).join(tasks, tasks.c.id == task_heads.c.task_id).where(among(tasks.c.parent_id, parents))
    children = defaultdict(list)
    for head in await db.values(query.order_by(tasks.c.id)):
        children[head["parent_id"]].append(task_from(head))
    return dict(children)


@prepared
def _shapes(ids: Sequence[int]) -> Query:
    columns = (
        tasks.c.id,
        as_geojson(tasks.c.geometry),
        as_json_text(tasks.c.properties),
        tasks.c.x,
        tasks.c.y,
        tasks.c.zoom,
    )
    return select(*columns).where(among(tasks.c.id, ids))


async def get_shapes(db: Runner, ids: Sequence[int]) -> dict[int, TaskShape]:
    return {
        task: TaskShape(geometry, properties or JsonText("{}"), None if zoom is None else Tile(x, y, zoom))
        for task, geometry, properties, x, y, zoom in await db.rows(_shapes(ids))
    }


@cursor_kind("listtasks")
def list_tasks(
    states: tuple[TaskState, ...] | None = None, bbox: tuple[float, ...] | None = None, location: int | None = None
) -> Listing[Task]:
    """By number."""
    places = [] if location is None else [tasks_in(PARENT, location)]
    if bbox is not None:
        places.append(select(tasks.c.id).where(tasks.c.project_id == PARENT, meets_box(tasks.c.geometry, bbox)))
    if places:
        # As an array, each place is searched once. A join might search it again for every task.
        inside = task_heads.c.task_id == any_(func.array(intersect(*places).scalar_subquery()))
        return _listing(inside) if states is None else _listing(inside, task_heads.c.state.in_(set(states)))
    if states is None:
        return _listing(in_project(task_heads.c.task_id, PARENT))
    order, by_state = plus_zero(task_heads.c.task_id)
    alternatives = [task_heads.c.state == state for state in set(states)]
    return replace(_listing(by_state, in_project(order, PARENT)), order=[order], alternatives=alternatives)


@cursor_kind("listsentback")
def list_sent_back(user: int, project: int | None = None) -> Listing[Task]:
    """Tasks that the user finished, that were marked bad, and that nobody has finished since."""
    sent_back = select(_SENT_BACK.c.task_id).where(_SENT_BACK.c.mapper_id == user)
    conditions: list[ColumnElement[bool]] = [task_heads.c.task_id.in_(sent_back)]
    if project is not None:
        conditions.append(task_heads.c.project_id == project)
    return _listing(*conditions, is_visible(user, task_heads.c.project_id))


@prepared
def _held_by(user: int) -> Query:
    query = select(_HEAD).where(
        task_heads.c.holder_id == user,
        task_heads.c.expires_at > func.now(),
        is_visible(user, task_heads.c.project_id),
    )
    return query.order_by(task_heads.c.task_id)


async def get_locks(db: Runner, user: int) -> list[Task]:
    return [task_from(head) for head in await db.values(_held_by(user))]


async def get_overdue(db: Runner, most: int = 1_000) -> list[Task]:
    query = select(_HEAD).where(task_heads.c.expires_at <= func.now()).order_by(task_heads.c.expires_at).limit(most)
    return [task_from(head) for head in await db.values(query)]


def _listing(*conditions: ColumnElement[bool]) -> Listing[Task]:
    query = select(_HEAD).select_from(task_heads).where(*conditions)
    return Listing(query, [task_heads.c.task_id], lambda row: task_from(row[0]))
