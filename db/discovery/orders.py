"""The orders in which projects are listed."""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, case, cast, extract, func

from db.core.paging import Listing
from db.mapping.tables import project_totals
from db.projects.projects import Project
from db.projects.settings import Priority
from db.projects.tables import projects


class ProjectOrder(StrEnum):
    NEWEST = "NEWEST"
    PRIORITY = "PRIORITY"
    DUE = "DUE"
    LAST_ACTIVE = "LAST_ACTIVE"
    LEAST_MAPPED = "LEAST_MAPPED"
    LEAST_DONE = "LEAST_DONE"


_LAST = -(2**62)
_totals = project_totals.c


def _microseconds(moment: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(extract("epoch", moment) * 1_000_000, BigInteger)


def _share(counted: ColumnElement[Any]) -> ColumnElement[int]:
    """Of the tasks that can be mapped, finely enough to tell any two shares apart."""
    mappable = func.greatest(_totals.to_map + _totals.to_check + _totals.done, 1, type_=BigInteger)
    return cast(counted, BigInteger) * 10**12 // mappable


# The highest key comes first.
_BY_SETTINGS: dict[ProjectOrder, ColumnElement[Any]] = {
    ProjectOrder.PRIORITY: case({each.value: -rank for rank, each in enumerate(Priority)}, value=projects.c.priority),
    ProjectOrder.DUE: func.coalesce(-_microseconds(projects.c.due_at), _LAST),
}
_BY_TOTALS: dict[ProjectOrder, ColumnElement[Any]] = {
    ProjectOrder.LAST_ACTIVE: func.coalesce(_microseconds(_totals.last_at), _LAST),
    ProjectOrder.LEAST_MAPPED: -_share(_totals.to_check + _totals.done),
    ProjectOrder.LEAST_DONE: -_share(_totals.done),
}


def in_order(newest_first: Listing[Project], order: ProjectOrder) -> Listing[Project]:
    """Among equals, the newest still comes first."""
    if order in _BY_SETTINGS:
        return replace(newest_first, order=[_BY_SETTINGS[order], *newest_first.order])
    if order in _BY_TOTALS:
        query = newest_first.query.join(project_totals, _totals.project_id == projects.c.id)
        return replace(newest_first, query=query, order=[_BY_TOTALS[order], *newest_first.order])
    return newest_first
