"""How much of the connection pool outlines, tiles and exports may take."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary

from db.engine import POOL_WAIT_SECONDS, Database
from db.errors import DatabaseUnavailable
from server.services import Services


class Lanes:
    """A fifth of the pool each, so that a 304 never waits for a tile to be built, and mappers wait for neither."""

    def __init__(self, pool_size: int) -> None:
        self.checks, self.tiles, self.files = (asyncio.Semaphore(max(1, pool_size // 5)) for _ in range(3))


_LANES: WeakKeyDictionary[Database, Lanes] = WeakKeyDictionary()


def lanes_of(services: Services) -> Lanes:
    if services.db not in _LANES:
        _LANES[services.db] = Lanes(services.settings.pool_size)
    return _LANES[services.db]


@asynccontextmanager
async def turn_in(lane: asyncio.Semaphore) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(POOL_WAIT_SECONDS):
            await lane.acquire()
    except TimeoutError:
        raise DatabaseUnavailable("The server is too busy with maps and exports. Try again shortly.") from None
    try:
        yield
    finally:
        lane.release()
