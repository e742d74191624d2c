"""Statements that nobody waits for, sent in the background and not too often."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from db.core.errors import DatabaseUnavailable

_REST_SECONDS = 0.05
_LAST_WAIT_SECONDS = 1

log = logging.getLogger(__name__)


class Postponing:
    """An item goes at once if all is quiet. Those that come during the rest that follows go together, each once."""

    def __init__(self, send: Callable[[str, list[str]], Awaitable[object]]) -> None:
        self._send = send
        self._waiting: dict[str, set[str]] = {}
        self._sender: asyncio.Task[None] | None = None

    def add(self, sql: str, item: str) -> None:
        self._waiting.setdefault(sql, set()).add(item)
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._serve())

    async def settle(self) -> None:
        """Gives what is left a moment to be sent."""
        if self._sender and not self._sender.done():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sender, _LAST_WAIT_SECONDS)

    async def _serve(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, {}
            for sql, items in waiting.items():
                try:
                    await self._send(sql, list(items))
                except Exception as error:
                    if not isinstance(error, DatabaseUnavailable):
                        log.exception("Could not send a postponed statement")
            await asyncio.sleep(_REST_SECONDS)
