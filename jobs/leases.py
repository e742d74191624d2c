"""What running a module and running a batch have in common."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from db.errors import DatabaseUnavailable

PAUSE_SECONDS = 0.5
_MAX_ERROR = 2_000


@asynccontextmanager
async def renewing(lease: timedelta, renew: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """Keeps a lease alive, so that it runs out only when this process has died."""

    async def keep() -> None:
        while True:
            await asyncio.sleep(lease.total_seconds() / 4)
            with suppress(DatabaseUnavailable):
                await renew()

    keeper = asyncio.create_task(keep())
    try:
        yield
    finally:
        keeper.cancel()


def describe(error: BaseException) -> str:
    """Short, and fit to be stored whatever the error holds."""
    words = " ".join([f"{type(error).__name__}: {error}"[:_MAX_ERROR], *getattr(error, "__notes__", ())])
    return words.replace("\0", "").encode(errors="replace").decode()
