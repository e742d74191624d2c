"""What the Tasking Manager tells of a project beyond its settings, for projects that have passed the access rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Select, case, func, select, text

from db.access.rights import Role
from db.accounts.tables import users
from db.core.engine import Runner, among
from db.core.prepared import Query, prepared
from db.locations.tables import locations
from db.mapping.tables import project_totals, task_heads
from db.projects.tables import members, projects

COUNTRY = "country"
"""The kind of location that is reported as one."""

_totals = project_totals.alias("latest")
LAST_UPDATED = func.greatest(
    projects.c.created_at, select(_totals.c.last_at).where(_totals.c.project_id == projects.c.id).scalar_subquery()
)

_ACROSS_180 = projects.c.bbox[1] > projects.c.bbox[3]
_MIDDLE = case(
    (_ACROSS_180, func.ST_ShiftLongitude(func.ST_Centroid(func.ST_ShiftLongitude(projects.c.area)))),
    else_=func.ST_Centroid(projects.c.area),
)
CENTROID = (func.ST_X(_MIDDLE), func.ST_Y(_MIDDLE))

_LOCKS = "SELECT count(*) FROM actions WHERE project_id + 0 = :project AND project_id + 0 > 0 AND kind = '{}'"
_WORKLOAD = text(f"""
    SELECT CAST(coalesce(sum(mapping_ms), 0) / 1000 AS float), ({_LOCKS.format("MAP")}),
           CAST(coalesce(sum(checking_ms), 0) / 1000 AS float), ({_LOCKS.format("CHECK")}),
           (SELECT count(*) FROM shown_posts
            WHERE project_id = :project AND audience = (SELECT forum_audience(:viewer, :project)))
    FROM task_reports WHERE is_task_of(task_id, :project)
""")
_CREDITS = text("""
    SELECT person, deed, array_agg(number ORDER BY number) FROM task_heads, LATERAL (VALUES
        (mapper_id, CASE resting_state WHEN 'UNMAPPABLE' THEN 'badImagery' WHEN 'TO_CHECK' THEN 'mapped'
                                       WHEN 'DONE' THEN 'mapped' END),
        (outcome_by, CASE WHEN resting_state = 'DONE' AND outcome_kind = 'GOOD' THEN 'validated' END)
    ) credit (person, deed)
    WHERE is_task_of(task_id, :project) AND person IS NOT NULL AND deed IS NOT NULL GROUP BY person, deed
""")


@dataclass(frozen=True, slots=True)
class Standing:
    last_updated: datetime
    lock_holders: int
    centroid: Sequence[float]


@dataclass(frozen=True, slots=True)
class Workload:
    seconds_mapping: float
    mapping_locks: int
    seconds_checking: float
    checking_locks: int
    posts: int
    """Those that the viewer may read."""


@prepared
def _standings(ids: Sequence[int]) -> Query:
    heads = task_heads.c
    # With "+ 0", it goes through the site's few locks and not through the project's tasks.
    holders = select(func.count(heads.holder_id.distinct()))
    holders = holders.where(heads.holder_id.is_not(None), heads.project_id + 0 == projects.c.id)
    return select(projects.c.id, LAST_UPDATED, holders.scalar_subquery(), *CENTROID).where(among(projects.c.id, ids))


async def get_standings(db: Runner, ids: Sequence[int]) -> dict[int, Standing]:
    return {row[0]: Standing(row[1], row[2], row[3:]) for row in await db.rows(_standings(ids))}


async def get_workload(db: Runner, viewer: int | None, project: int) -> Workload:
    return Workload(*await db.one(_WORKLOAD, viewer=viewer, project=project))


async def get_credits(db: Runner, project: int) -> dict[int, dict[str, list[int]]]:
    """By user, the tasks whose present state they brought about, under `mapped`, `validated` or `badImagery`."""
    credits: dict[int, dict[str, list[int]]] = {}
    for user, deed, numbers in await db.rows(_CREDITS, project=project):
        credits.setdefault(user, {})[deed] = numbers
    return credits


async def get_allowed_names(db: Runner, project: int) -> list[str]:
    """Of those who were let in by name and do not manage it."""
    member = members.c
    query = select(users.c.name).join(members, member.user_id == users.c.id).order_by(users.c.id)
    query = query.where(member.project_id == project, member.direct, ~member.by_working)
    return await db.values(query.where(member.role.is_distinct_from(Role.MANAGER)))


def countries_named(name: str) -> Select[Any]:
    place = locations.c
    return select(place.id).where(func.lower(place.kind) == COUNTRY, func.lower(place.name) == func.lower(name))
