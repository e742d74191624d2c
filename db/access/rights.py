"""The one access rule is the SQL function `project_access`. These are the ways to ask it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Integer, TableValuedAlias, cast, func, select, text, true

from db.accounts.users import User
from db.core.engine import Runner, among
from db.core.errors import ErrorCode, Refusal
from db.core.prepared import Query, array_text, prepared
from db.core.words import say


class ProjectStatus(StrEnum):
    DRAFT = "DRAFT"
    PUBLISHED = "PUBLISHED"
    ARCHIVED = "ARCHIVED"


class Role(StrEnum):
    MAPPER = "MAPPER"
    CHECKER = "CHECKER"
    MANAGER = "MANAGER"

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Need(StrEnum):
    """What keeps someone from work that their role allows: a level, or the project's licence."""

    INTERMEDIATE = "INTERMEDIATE"
    ADVANCED = "ADVANCED"
    LICENCE = "LICENCE"


@dataclass(frozen=True, slots=True)
class Rights:
    """What someone may do in a project that exists for them."""

    role: Role | None
    is_member: bool
    manages: bool
    appointed_checker: bool
    may_map: bool
    may_check: bool
    may_take_part: bool
    status: ProjectStatus
    map_needs: Need | None
    check_needs: Need | None

    def require_taking_part(self) -> None:
        if not self.may_take_part:
            raise Refusal(ErrorCode.FORBIDDEN, say("blocked_from_project", "You are blocked from this project."))

    def require_manager(self) -> None:
        if not self.manages:
            raise Refusal(ErrorCode.FORBIDDEN, say("managers_only", "Only the project's managers may do this."))

    def require_not_archived(self, *, with_advice: bool = False) -> None:
        if self.status is ProjectStatus.ARCHIVED:
            cause = (
                say("project_archived_publish_again", "The project is archived. Publish it again to change it.")
                if with_advice
                else say("project_archived", "The project is archived.")
            )
            raise Refusal(ErrorCode.WRONG_STATE, cause, "project")


_RIGHTS = [field.name for field in fields(Rights)]


def access(viewer: int | ColumnElement[int] | None) -> TableValuedAlias:
    """A table of the projects that exist for the viewer, with their rights in each."""
    return func.project_access(cast(viewer, Integer)).table_valued("project_id", *_RIGHTS)


def visible_to(viewer: int | ColumnElement[int] | None, project: ColumnElement[Any]) -> ColumnElement[bool]:
    return project.in_(select(access(viewer).c.project_id))


def is_visible(viewer: int | ColumnElement[int] | None, project: ColumnElement[Any]) -> ColumnElement[bool]:
    """The same for a few rows: it asks once for each, where `visible_to` may ask for all projects at once."""
    allowed = access(viewer)
    return select(true()).where(allowed.c.project_id == project).correlate_except(allowed).scalar_subquery()


def rights_from(row: Mapping[Any, Any]) -> Rights:
    return Rights(
        row["role"] and Role[row["role"]],
        row["is_member"],
        row["manages"],
        row["appointed_checker"],
        row["may_map"],
        row["may_check"],
        row["may_take_part"],
        ProjectStatus[row["status"]],
        row["map_needs"] and Need[row["map_needs"]],
        row["check_needs"] and Need[row["check_needs"]],
    )


def no_such_project() -> Refusal:
    """Hidden and missing projects get the same words."""
    return Refusal(ErrorCode.NOT_FOUND, say("no_such_project", "There is no such project."), "project")


@prepared
def _rights(viewer: int | None, projects: Sequence[int]) -> Query:
    allowed = access(viewer)
    return select(allowed).where(among(allowed.c.project_id, projects))


async def get_rights(db: Runner, viewer: int | None, projects: Sequence[int]) -> dict[int, Rights]:
    rows = await db.rows(_rights(viewer, projects))
    return {row.project_id: rights_from(row._asdict()) for row in rows}


async def require_rights(db: Runner, viewer: int | None, project: int) -> Rights:
    rights = (await get_rights(db, viewer, [project])).get(project)
    if rights is None:
        raise no_such_project()
    return rights


async def require_managing(db: Runner, user: User, project: int) -> Rights:
    rights = await require_rights(db, user.id, project)
    rights.require_manager()
    return rights


# What exists for visitors exists for everyone, so a public project needs the rule asked only once.
_SHUT_OUT = """
    SELECT json_agg(json_build_array(id, valid)) FROM (
        SELECT wanted.id, t.id IS NOT NULL OR wanted.id = 0 AS valid, t.user_id
        FROM unnest(CAST(%(tokens)s AS integer[])) wanted (id)
        LEFT JOIN tokens t ON t.id = wanted.id AND t.expires_at > now()
    ) watchers
    WHERE NOT CASE WHEN NOT valid THEN false
                   WHEN EXISTS (SELECT FROM project_access(NULL) WHERE project_id = %(project)s) THEN true
                   ELSE EXISTS (SELECT FROM project_access(user_id) WHERE project_id = %(project)s) END
"""


async def shut_out(db: Runner, project: int, tokens: Sequence[int | None]) -> dict[int | None, Refusal]:
    """Those of the tokens (None: not signed in) that no longer open the project, each with the reason."""
    rows = await db.call(_SHUT_OUT, project=project, tokens=array_text(token or 0 for token in tokens))
    return {token or None: no_such_project() if valid else token_revoked() for token, valid in rows or ()}


_UNSEEN = text("""
    SELECT user_id, project
    FROM unnest(CAST(:users AS integer[]), CAST(:projects AS integer[])) asked (user_id, project)
    WHERE (SELECT true FROM project_access(asked.user_id) WHERE project_id = project) IS NULL
""")


async def shut_out_of(db: Runner, pairs: Sequence[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those pairs of a user and a project in which the project does not exist for the user."""
    users, projects = (array_text(pair[side] for pair in pairs) for side in (0, 1))
    return {(user, project) for user, project in await db.rows(_UNSEEN, users=users, projects=projects)}


def token_revoked() -> Refusal:
    return Refusal(ErrorCode.UNAUTHENTICATED, say("token_revoked", "The token is wrong or has been revoked."))
