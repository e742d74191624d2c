"""How much of the connection pool one client, and all outlines, tiles and exports, may take."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from db.core.engine import POOL_WAIT_SECONDS
from db.core.errors import DatabaseUnavailable
from db.core.queues import Queues
from db.core.words import say


class PoolShares:
    def __init__(self, pool_size: int) -> None:
        # A fifth of the pool each, so that a 304 never waits for a tile to be built, and mappers wait for neither.
        self.checks, self.tiles, self.files = (asyncio.Semaphore(max(1, pool_size // 5)) for _ in range(3))
        # By client, for GraphQL.
        self.reads, self.writes = (Queues(max(1, pool_size // 3)) for _ in range(2))


@asynccontextmanager
async def within_share(share: asyncio.Semaphore) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(POOL_WAIT_SECONDS):
            await share.acquire()
    except TimeoutError:
        raise DatabaseUnavailable(
            say("too_busy_with_exports", "The server is too busy with maps and exports. Try again shortly.")
        ) from None
    try:
        yield
    finally:
        share.release()
