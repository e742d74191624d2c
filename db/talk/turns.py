"""Who may take part in a project's messages and forums, and taking turns to change what the summary counts."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, fields
from typing import Literal

from sqlalchemy import ColumnElement, Integer, TableValuedAlias, cast, func, select, text

from db.accounts.users import User
from db.engine import Database, Runner, Transaction
from db.errors import ErrorCode, Refusal
from db.projects.access import require_rights
from db.signals import Signal, send_signal

_HOLD = text("SELECT pg_advisory_xact_lock_shared(1, :project), pg_advisory_xact_lock(2, :project)")


@dataclass(frozen=True, slots=True)
class Voice:
    """A member, or an admin, in one project."""

    project_id: int
    is_member: bool
    manages: bool
    audience: str
    messages: bool
    forums: bool
    archived: bool

    def require_manager(self) -> None:
        if not self.manages:
            raise Refusal(ErrorCode.FORBIDDEN, "Only the project's managers may do this.")

    def require_not_archived(self) -> None:
        if self.archived:
            raise Refusal(ErrorCode.WRONG_STATE, "The project is archived.", "project")


def voices(viewer: int | ColumnElement[int] | None) -> TableValuedAlias:
    """A table of the viewer's Voice in each project where they have one. It builds on the one access rule."""
    return func.talk_access(cast(viewer, Integer)).table_valued(*(field.name for field in fields(Voice)))


async def hold_counts(transaction: Transaction, projects: Iterable[int]) -> None:
    """Whoever changes or recounts what a project's summary rows count does so alone. Mappers do not wait for it."""
    for project in sorted(set(projects)):
        await transaction.run(_HOLD, project=project)


async def require_voice(db: Runner, user: User, project: int, tool: Literal["messages", "forums"]) -> Voice:
    mine = voices(user.id)
    row = await db.row(select(mine).where(mine.c.project_id == project))
    if row is None:
        await require_rights(db, user.id, project)
        raise Refusal(ErrorCode.FORBIDDEN, f"The project's {tool} are for its members.")
    if not getattr(row, tool):
        raise Refusal(ErrorCode.WRONG_STATE, f"The project has its {tool} turned off.", "project")
    return Voice(*row)


@asynccontextmanager
async def talking(
    db: Database, user: User, project: int, tool: Literal["messages", "forums"]
) -> AsyncIterator[tuple[Transaction, Voice]]:
    async with db.transaction() as transaction:
        await hold_counts(transaction, [project])
        yield transaction, await require_voice(transaction, user, project, tool)
        await send_signal(transaction, Signal.COUNTS, project)
