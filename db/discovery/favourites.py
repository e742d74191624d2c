"""The projects that a user wants to find again. Nobody else learns of them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Integer, Select, cast, delete, select
from sqlalchemy.dialects.postgresql import insert

from db.access.rights import require_rights
from db.accounts.users import User, require_active
from db.core.engine import Database, Runner, among
from db.core.locks import share_project
from db.core.prepared import Query, prepared
from db.discovery.tables import favourites


def favourites_of(viewer: int | None) -> Select[Any]:
    return select(favourites.c.project_id).where(favourites.c.user_id == cast(viewer, Integer))


@prepared
def _among(viewer: int | None, projects: Sequence[int]) -> Query:
    return favourites_of(viewer).where(among(favourites.c.project_id, projects))


async def get_favourites(db: Runner, viewer: int | None, projects: Sequence[int]) -> dict[int, bool]:
    return dict.fromkeys(await db.values(_among(viewer, projects)), True)


async def set_favourite(db: Database, user: User, project: int, favourite: bool = True) -> None:
    require_active(user)
    pair = {"user_id": user.id, "project_id": project}
    async with db.transaction() as transaction:
        await share_project(transaction, project)
        await require_rights(transaction, user.id, project)
        adding = insert(favourites).values(pair).on_conflict_do_nothing()
        await transaction.run(adding if favourite else delete(favourites).filter_by(**pair))
