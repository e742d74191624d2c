"""The two numbers that every screen shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from db.core.engine import Runner
from db.core.prepared import Query, prepared
from db.notifications.notifications import list_notifications
from db.talk.messages.mailbox import list_messages


@dataclass(frozen=True, slots=True)
class Unread:
    """Each is the length of a list, so it follows that list's rights."""

    notifications: int
    messages: int


@prepared
def _counts(user: int) -> Query:
    return select(*(listing(user, None, True).count() for listing in (list_notifications, list_messages)))


async def get_unread(db: Runner, users: Sequence[int]) -> dict[int, Unread]:
    return {user: Unread(*await db.one(_counts(user))) for user in users}
