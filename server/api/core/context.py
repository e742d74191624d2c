"""What resolvers get for one operation: the viewer, the database, and reads that batch themselves."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeAlias, TypeVar, TypeVarTuple

import strawberry
from strawberry.dataloader import DataLoader

from db.accounts.tokens import Session
from db.accounts.users import User
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from server.runtime.services import Services
from server.runtime.throttle import Client

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
Arguments = TypeVarTuple("Arguments")

# So that one wide query cannot take the whole pool.
_CONNECTIONS = 2


class Context:
    def __init__(self, services: Services, session: Session | None, client: Client = "") -> None:
        self._client = client
        self.services = services
        self.db = services.db
        self._session = session
        self._loaders: dict[Hashable, DataLoader[Any, Any]] = {}
        self._reading = asyncio.Semaphore(_CONNECTIONS)
        self.personal = False
        """Whether anything has asked who the viewer is. If not, the result is the same for everyone."""

    @property
    def session(self) -> Session | None:
        self.personal = True
        return self._session

    @property
    def viewer(self) -> int | None:
        return session.user.id if (session := self.session) else None

    @property
    def signed_in(self) -> Session:
        if (session := self.session) is None:
            cause = say("sign_in_first", "Sign in first: send `Authorization: Bearer TOKEN`.")
            raise Refusal(ErrorCode.UNAUTHENTICATED, cause)
        return session

    @property
    def user(self) -> User:
        return self.signed_in.user

    def known_user(self, user: int) -> User | None:
        """Saves a read for the user whom a mutation's reply names most often."""
        return self._session.user if self._session and self._session.user.id == user else None

    def writing_turn(self) -> AbstractAsyncContextManager[None]:
        return self.services.pool_shares.writes.turn(self._client, self.db.wait_seconds)

    def text_turn(self) -> AbstractAsyncContextManager[None]:
        """For work on a long text. A client has one under way, so that others never wait behind all of its texts."""
        return self.services.pace.texts.turn(self._client, None)

    async def read(self, read: Callable[[Database, *Arguments], Awaitable[V]], *arguments: *Arguments) -> V:
        """One read, within this operation's and this client's shares of the pool."""
        async with self._reading, self.services.pool_shares.reads.turn(self._client, self.db.wait_seconds):
            return await read(self.db, *arguments)

    def find(
        self,
        read: Callable[[Database, *Arguments, Sequence[K]], Awaitable[Mapping[K, V]]],
        key: K,
        *arguments: *Arguments,
        most_keys: int | None = None,
    ) -> Awaitable[V | None]:
        """All keys that are asked of `read` with these arguments at one time make one call, up to `most_keys`."""
        loader = self._loaders.get((read, arguments))
        if loader is None:

            async def read_all(keys: list[K]) -> list[V | None]:
                found = await self.read(lambda db: read(db, *arguments, keys))
                return [found.get(key) for key in keys]

            loader = self._loaders[read, arguments] = DataLoader(read_all, most_keys)
        return loader.load(key)

    async def get(
        self,
        read: Callable[[Database, *Arguments, Sequence[K]], Awaitable[Mapping[K, V]]],
        key: K,
        *arguments: *Arguments,
        most_keys: int | None = None,
    ) -> V:
        """Like `find`, for something that can be missing only because it was deleted a moment ago."""
        value = await self.find(read, key, *arguments, most_keys=most_keys)
        if value is None:
            raise Refusal(ErrorCode.NOT_FOUND, say("deleted_while_read", "This was deleted while it was being read."))
        return value

    def sign_out(self) -> None:
        self._session = None

    def forget_reads(self) -> None:
        self._loaders.clear()

    def for_frame(self, session: Session | None) -> "Context":
        return _FrameContext(self.services, session, self._client)


class _FrameContext(Context):
    def known_user(self, user: int) -> User | None:
        """A subscription's frame may go to others, and its session may be hours old."""
        return None


Info: TypeAlias = strawberry.Info[Context, None]
