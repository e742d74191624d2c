"""Reading tasks. Functions that take no viewer are for projects that have passed the access rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    ColumnElement,
    Integer,
    Select,
    and_,
    any_,
    cast,
    func,
    intersect,
    literal_column,
    select,
    true,
)

from db.access.rights import is_visible
from db.core.engine import Runner, among, hidden_array, plus_zero
from db.core.errors import ErrorCode, Refusal
from db.core.paging import MAX_PAGE, PARENT, Listing, cursor_kind
from db.core.prepared import Query, prepared
from db.core.words import say
from db.geometry.spatial import JsonText, as_geojson, as_json_text, meets_box
from db.geometry.tasks.split import Tile
from db.locations.filters import tasks_in
from db.mapping.kinds import Trait, kinds_with
from db.mapping.model import Task, task_from
from db.mapping.states import TaskState
from db.mapping.tables import task_heads, tasks

_HEAD = func.to_json(task_heads.table_valued(), type_=JSON)
# These are written out, because a parameter cannot open a partial index.
HAS_VERDICT = task_heads.c.outcome_kind.in_([literal_column(f"'{kind}'") for kind in kinds_with(Trait.VERDICT)])
# The view tasks_sent_back says the same, and a test holds the two equal.
_IS_SENT_BACK = and_(
    task_heads.c.outcome_kind == literal_column("'BAD'"), task_heads.c.resting_state == literal_column("'TO_MAP'")
)


@dataclass(frozen=True, slots=True)
class TaskShape:
    geometry: JsonText
    properties: JsonText
    tile: Tile | None


def in_project(task: ColumnElement[int], project: ColumnElement[int]) -> ColumnElement[bool]:
    return func.is_task_of(task, cast(project, Integer), type_=Boolean)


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
    states: tuple[TaskState, ...] | None = None,
    bbox: tuple[float, ...] | None = None,
    location: int | None = None,
    mapped_by: int | None = None,
    checked_by: int | None = None,
    sent_back: bool | None = None,
    numbers: tuple[int, ...] | None = None,
) -> Listing[Task]:
    """By number. A task meets all that is given."""
    indexed = [] if mapped_by is None else [task_heads.c.mapper_id == mapped_by]
    if checked_by is not None:
        indexed += [task_heads.c.outcome_by == checked_by, HAS_VERDICT]
    if sent_back:
        indexed.append(_IS_SENT_BACK)
    conditions = [*indexed, _IS_SENT_BACK.is_not(True)] if sent_back is False else indexed
    places = [] if location is None else [tasks_in(PARENT, location)]
    if bbox is not None:
        places.append(select(tasks.c.id).where(tasks.c.project_id == PARENT, meets_box(tasks.c.geometry, bbox)))
    if numbers is not None:
        places.append(_numbered(numbers))
    if places:
        # As an array, each place is searched once. A join might search it again for every task.
        inside = task_heads.c.task_id == any_(func.array(intersect(*places).scalar_subquery()))
        return _listing(inside, *conditions, true() if states is None else task_heads.c.state.in_(set(states)))
    if states is None and not indexed:
        return _listing(in_project(task_heads.c.task_id, PARENT), *conditions)
    order, by_filter = plus_zero(task_heads.c.task_id)
    alternatives = [true()] if states is None else [task_heads.c.state == state for state in set(states)]
    listing = _listing(by_filter, in_project(order, PARENT), *conditions)
    return replace(listing, order=[order], alternatives=alternatives)


def _numbered(numbers: Sequence[int]) -> Select[Any]:
    if len(numbers) > MAX_PAGE:
        cause = say("too_many_tasks_named", "Name at most {most:,} tasks at once.", most=MAX_PAGE)
        raise Refusal(ErrorCode.TOO_LARGE, cause, "numbers")
    possible = hidden_array(number for number in numbers if 0 < number < 2**31)
    return select(func.task_id(cast(PARENT, Integer), cast(func.unnest(possible), Integer)))


@cursor_kind("listsentback")
def list_sent_back(user: int, project: int | None = None) -> Listing[Task]:
    """Tasks that the user finished, that were marked bad, and that nobody has finished since."""
    conditions = [task_heads.c.mapper_id == user, _IS_SENT_BACK]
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
