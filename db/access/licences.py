"""Who has accepted which licence."""

from collections.abc import Sequence

from sqlalchemy import select

from db.access.tables import licence_acceptances, licences
from db.core.engine import Runner, among
from db.core.errors import ErrorCode, Refusal
from db.core.prepared import Query, prepared
from db.core.words import say


def no_such_licence() -> Refusal:
    return Refusal(ErrorCode.NOT_FOUND, say("no_such_licence", "There is no such licence."), "licence")


async def require_licence(db: Runner, licence: int | None) -> None:
    """For a project that is to have it, or none. The caller holds the teams, which keeps licences as they are."""
    if licence is not None and await db.value(select(licences.c.id).filter_by(id=licence)) is None:
        raise no_such_licence()


@prepared
def _accepted(viewer: int | None, ids: Sequence[int]) -> Query:
    row = licence_acceptances.c
    return select(row.licence_id).where(row.user_id == viewer, among(row.licence_id, ids))


async def get_accepted(db: Runner, viewer: int | None, ids: Sequence[int]) -> dict[int, bool]:
    return dict.fromkeys(await db.values(_accepted(viewer, ids)), True)
