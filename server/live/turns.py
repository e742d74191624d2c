"""Keeping those who catch up with a log from crowding out everyone else."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

_LONGEST_REST = 0.1
LONGEST_TURN = 0.25


class Turns:
    """One piece of work at a time, each after a rest as long as the CPU time that the last one took."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._rest_until = 0.0

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        """Work that is still waiting for something at the end of its turn goes on, but is overtaken."""
        with ExitStack() as turn:
            await self._turn.acquire()
            turn.callback(self._turn.release)
            await asyncio.sleep(self._rest_until - time.monotonic())
            turn.callback(self._rest, time.thread_time())
            turn.callback(asyncio.get_running_loop().call_later(LONGEST_TURN, turn.close).cancel)
            yield

    def _rest(self, started: float) -> None:
        self._rest_until = time.monotonic() + min(time.thread_time() - started, _LONGEST_REST)
