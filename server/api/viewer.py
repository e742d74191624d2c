"""A user's own view."""

import strawberry

from db.accounts.tokens import Session, list_tokens
from db.mapping.rules import MAX_BATCH
from db.mapping.tasks import get_locks
from server.api.accounts import Token
from server.api.context import Info
from server.api.declare import doc, field, object_type, priced
from server.api.paging import Connection, connection
from server.api.tasks import Task
from server.api.users import User


@object_type
class Viewer:
    """The signed-in user's own view."""

    session: strawberry.Private[Session]
    user: User = doc("Who is signed in.")

    @priced(items=MAX_BATCH)
    async def locks(self, info: Info) -> list[Task]:
        """The task that they are mapping, or the batch that they are checking."""
        return [Task.of(task) for task in await get_locks(info.context.db, self.session.user.id)]

    @field
    async def tokens(self, info: Info, first: int = 100, after: str | None = None) -> Connection[Token]:
        """Their tokens, newest first."""
        user, current = self.session.user.id, self.session.token
        return await connection(info, lambda token: Token.of(token, current), first, after, list_tokens, user)


@object_type
class ViewerQueries:
    @field
    def viewer(self, info: Info) -> Viewer | None:
        """Null when not signed in."""
        session = info.context.session
        return Viewer(session=session, user=User.of(session.user)) if session else None
