"""Waiting in this process, where it takes no connection from the pool."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from db.core.errors import DatabaseUnavailable
from db.core.words import say


class Queues:
    """A queue for each key, which lets `width` callers in at a time."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._queues: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, key: Hashable, seconds: float | None) -> AsyncIterator[None]:
        """Waits `seconds` at most."""
        if (queue := self._queues.get(key)) is None:
            queue = self._queues[key] = asyncio.Semaphore(self._width)
        if queue.locked():
            try:
                await asyncio.wait_for(queue.acquire(), seconds)
            except TimeoutError:
                raise too_busy() from None
        else:
            await queue.acquire()
        try:
            yield
        finally:
            queue.release()


def too_busy() -> DatabaseUnavailable:
    return DatabaseUnavailable(say("database_too_busy", "The database is too busy. Try again shortly."))
