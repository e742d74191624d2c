"""Moving one project in: fetch, translate, store."""

from dataclasses import dataclass
from datetime import UTC, datetime

from db.accounts.users import User
from db.core.engine import Database
from db.importing.storing import imported_as, store_project
from db.projects.create import require_creator
from server.importing.fetching import OnProgress, fetch_lowest_levels, fetch_project
from server.importing.projects import translate_project
from server.importing.source import Source


@dataclass(frozen=True, slots=True)
class Arrival:
    project: int
    notes: list[str]
    """What the operator should know, such as what could not be kept."""


async def import_project(db: Database, user: User, source: Source, number: int, on_progress: OnProgress) -> Arrival:
    await require_creator(db, user)
    if earlier := await imported_as(db, source.name, number):
        return Arrival(earlier, ["It was imported before, and is left as it is."])
    reply, histories = await fetch_project(source, number, on_progress)
    lowest_levels = await fetch_lowest_levels(source, reply)
    notes: list[str] = []
    past = translate_project(number, reply, histories, lowest_levels, datetime.now(UTC), notes.append)
    return Arrival(await store_project(db, user, source.name, number, past), notes)
