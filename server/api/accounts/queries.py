"""Finding users."""

from db.accounts import users
from server.api.accounts.types import User
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.paging import Connection, connection, empty_connection


@object_type
class UserQueries:
    @field
    async def users(self, info: Info, search: str, first: int = 20, after: str | None = None) -> Connection[User]:
        """Empty unless signed in. Mutations name people by id, because names change and get reused."""
        if (session := info.context.session) is None or session.user.blocked:
            return empty_connection()
        return await connection(info, User.of, first, after, users.search_users, search)

    @field
    async def user(self, info: Info, name: str) -> User | None:
        """
        Null unless signed in. Case does not matter. Where users share a name: the OpenStreetMap one, then the local
        one, then the imported one.
        """
        if (session := info.context.session) is None or session.user.blocked:
            return None
        found = await info.context.read(users.find_user, name)
        return User.of(found) if found else None
