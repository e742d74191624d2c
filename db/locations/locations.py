"""Reading locations and the index. Functions that take no viewer are for projects that have passed the access rule."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Table, func, select

from db.core.engine import AnyRow, Runner, among
from db.core.errors import ErrorCode, Refusal
from db.core.paging import PARENT, Listing, cursor_kind
from db.core.prepared import Query, prepared
from db.core.search import holds_words
from db.core.text import MAX_NAME, checked_text
from db.core.words import say
from db.geometry.spatial import as_geojson, meets_box
from db.locations.filters import has_task_in
from db.locations.tables import location_marks, locations, task_locations

LOCATION_COLUMNS = [locations.c.id, locations.c.name, locations.c.kind, locations.c.bbox]


@dataclass(frozen=True, slots=True)
class Location:
    id: int
    name: str
    kind: str
    bbox: list[float]


def no_such_location() -> Refusal:
    return Refusal(ErrorCode.NOT_FOUND, say("no_such_location", "There is no such location."), "location")


def location_from(row: AnyRow) -> Location:
    return Location(row[0], row[1], row[2], row[3])


@prepared
def _by_id(ids: Sequence[int]) -> Query:
    return select(*LOCATION_COLUMNS).where(among(locations.c.id, ids))


async def get_locations(db: Runner, ids: Sequence[int]) -> dict[int, Location]:
    rows = await db.rows(_by_id(ids))
    return {row.id: location_from(row) for row in rows}


async def get_boundaries(db: Runner, ids: Sequence[int]) -> dict[int, Any]:
    rows = await db.rows(select(locations.c.id, as_geojson(locations.c.boundary)).where(among(locations.c.id, ids)))
    return {row[0]: row[1] for row in rows}


@cursor_kind("listlocations")
def list_locations(search: str | None, kind: str | None, bbox: Sequence[float] | None) -> Listing[Location]:
    """In the order of loading. Every word of `search` must stand in the name."""
    conditions = [holds_words(locations, search or "")]
    if bbox is not None:
        conditions.append(meets_box(locations.c.boundary, bbox))
    return _listing(kind, *conditions)


@cursor_kind("listtasklocations")
def list_task_locations(kind: str | None) -> Listing[Location]:
    return _listing(kind, task_locations.c.task_id == PARENT, through=task_locations)


@cursor_kind("listprojectlocations")
def list_project_locations(kind: str | None) -> Listing[Location]:
    project, location = location_marks.c.project_id, location_marks.c.location_id
    return _listing(kind, project == PARENT, has_task_in(project, location), through=location_marks)


def _listing(kind: str | None, *conditions: ColumnElement[bool], through: Table | None = None) -> Listing[Location]:
    query = select(*LOCATION_COLUMNS).where(*conditions)
    if through is not None:
        query = query.join(through, through.c.location_id == locations.c.id)
    if kind is not None:
        typed = unicodedata.normalize("NFC", checked_text(kind, "kind", MAX_NAME)).strip()
        query = query.where(func.lower(locations.c.kind) == func.lower(typed))
    return Listing(query, [locations.c.id], location_from)
