"""Licences: the terms of restricted imagery. Admins write them, and everyone can read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from db.access.licences import no_such_licence
from db.access.tables import licence_acceptances, licences
from db.accounts.users import User, require_active, require_admin
from db.core.engine import AnyRow, Database, Runner, among
from db.core.errors import ErrorCode, Refusal
from db.core.locks import hold_teams
from db.core.paging import Listing, cursor_kind
from db.core.prepared import Query, prepared
from db.core.signals import Signal, send_signal
from db.core.text import MAX_DOCUMENT, checked_line, checked_text, require_no_null
from db.core.words import say
from db.projects.manage import changing_projects
from db.projects.tables import projects


@dataclass(frozen=True, slots=True)
class Licence:
    id: int
    name: str
    text: str
    version: int


class LicenceSettings(TypedDict, total=False):
    name: str
    text: str


def _licence(row: AnyRow) -> Licence:
    return Licence(row.id, row.name, row.text, row.version)


@prepared
def _by_id(ids: Sequence[int]) -> Query:
    return select(licences).where(among(licences.c.id, ids))


async def get_licences(db: Runner, ids: Sequence[int]) -> dict[int, Licence]:
    return {row.id: _licence(row) for row in await db.rows(_by_id(ids))}


@cursor_kind("listlicences")
def list_licences() -> Listing[Licence]:
    """Oldest first."""
    return Listing(select(licences), [licences.c.id], _licence)


async def create_licence(db: Database, admin: User, name: str, text: str) -> Licence:
    require_admin(admin)
    return _licence(await db.one(insert(licences).values(_checked({"name": name, "text": text})).returning(licences)))


async def update_licence(db: Database, admin: User, licence: int, settings: LicenceSettings) -> Licence:
    """Everyone has to accept a new text again, so the locks in its projects are released."""
    require_admin(admin)
    values = _checked(settings)
    async with db.transaction(patient=True) as transaction:
        await hold_teams(transaction)
        old = await _require(transaction, licence)
        reworded = values.get("text", old.text) != old.text
        concerned = await transaction.values(select(projects.c.id).filter_by(licence_id=licence)) if reworded else []
        async with changing_projects(transaction, admin, concerned):
            changed = update(licences).filter_by(id=licence).values(**values, version=old.version + reworded)
            row = await transaction.one(changed.returning(licences))
            if reworded:
                await transaction.run(delete(licence_acceptances).filter_by(licence_id=licence))
    return _licence(row)


async def delete_licence(db: Database, admin: User, licence: int) -> None:
    """Only one that no project has, so that no imagery is opened up."""
    require_admin(admin)
    async with db.transaction() as transaction:
        await hold_teams(transaction)
        await _require(transaction, licence)
        if project := await transaction.value(select(func.min(projects.c.id)).filter_by(licence_id=licence)):
            cause = say(
                "licence_in_use",
                "Project {project} still has this licence. Take it off every project first.",
                project=project,
            )
            raise Refusal(ErrorCode.WRONG_STATE, cause, "licence")
        await transaction.run(delete(licences).filter_by(id=licence))


async def accept_licence(db: Database, user: User, licence: int, version: int | None = None) -> Licence:
    """`version` is that of the text that the user has read."""
    require_active(user)
    async with db.transaction() as transaction:
        # A new text waits for this, and then takes the acceptance away.
        row = await transaction.row(select(licences).filter_by(id=licence).with_for_update(read=True))
        if row is None:
            raise no_such_licence()
        if version not in (None, row.version):
            cause = say("licence_reworded", "The licence's text has changed. Read it again before you accept it.")
            raise Refusal(ErrorCode.WRONG_STATE, cause, "version")
        accepted = insert(licence_acceptances).values(user_id=user.id, licence_id=licence)
        await transaction.run(accepted.on_conflict_do_nothing())
        await send_signal(transaction, Signal.USER, user.id)
    return _licence(row)


async def _require(db: Runner, licence: int) -> Licence:
    if (found := (await get_licences(db, [licence])).get(licence)) is None:
        raise no_such_licence()
    return found


def _checked(settings: LicenceSettings) -> dict[str, Any]:
    require_no_null(settings)
    values: dict[str, Any] = dict(settings)
    if "name" in values:
        values["name"] = checked_line(values["name"], "name")
    if "text" in values:
        checked_text(values["text"], "text", MAX_DOCUMENT, required=True)
    return values
