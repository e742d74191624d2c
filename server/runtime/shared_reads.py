"""Requests that ask for the same kind of record in one round of the event loop share one statement."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

from db.core.engine import Database
from db.core.errors import DatabaseUnavailable

MOST_SHARED_KEYS = 50
"""So that a small read never waits for a large one."""


class _Group:
    __slots__ = ("followers", "keys")

    def __init__(self, keys: Sequence[Hashable]) -> None:
        self.keys = dict.fromkeys(keys)
        self.followers: list[asyncio.Future[Mapping[Any, Any] | None]] = []

    def waiting(self) -> list[asyncio.Future[Mapping[Any, Any] | None]]:
        return [follower for follower in self.followers if not follower.done()]


class SharedReads:
    """The statement begins after all of them have asked, so nobody gets anything older than their request.

    Requests whose tokens were looked up together go on together, so a busy process sends far fewer statements.
    """

    def __init__(self) -> None:
        self._open: dict[Hashable, _Group] = {}

    async def read(
        self,
        db: Database,
        turn: Callable[[], AbstractAsyncContextManager[None]],
        read: Callable[..., Awaitable[Mapping[Any, Any]]],
        arguments: Sequence[object],
        keys: Sequence[Hashable],
    ) -> Mapping[Any, Any]:
        """The result may hold others' keys too. `turn` is what the caller must have in order to use a connection."""
        kind = (read, arguments)
        if (group := self._open.get(kind)) and len(group.keys) + len(keys) <= MOST_SHARED_KEYS:
            group.keys.update(dict.fromkeys(keys))
            answer: asyncio.Future[Mapping[Any, Any] | None] = asyncio.get_running_loop().create_future()
            group.followers.append(answer)
            if (found := await answer) is not None:
                return found
            # The leader has failed or gone, perhaps for a reason of its own.
            async with turn():
                return await read(db, *arguments, keys)
        async with turn():
            group, found = _Group(keys), None
            try:
                if self._open.setdefault(kind, group) is group:
                    try:
                        await asyncio.sleep(0)
                    finally:
                        del self._open[kind]
                found = await read(db, *arguments, list(group.keys))
                return found
            except DatabaseUnavailable as outage:
                # Or each would wait as long again.
                for follower in group.waiting():
                    follower.set_exception(outage)
                raise
            except Exception:
                # A follower's key may be at fault.
                if not group.followers:
                    raise
                return await read(db, *arguments, keys)
            finally:
                for follower in group.waiting():
                    follower.set_result(found)
