"""One event's results, so that each distinct selection is executed once however many subscribe to it."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field

from db.accounts.tokens import Session


@dataclass(frozen=True, slots=True)
class Frame:
    json: str
    made_for: Session | None
    personal: bool
    """Whether making it asked who the viewer is."""
    made_at: float = field(default_factory=time.monotonic)

    def suits(self, session: Session | None) -> bool:
        return not self.personal or self.made_for == session


class Frames:
    def __init__(self, turn: Callable[[], AbstractAsyncContextManager[None]] = nullcontext) -> None:
        """Each frame is made inside `turn`."""
        self.turn = turn
        self._first: dict[Hashable, asyncio.Task[Frame]] = {}
        self._awaited: Counter[Hashable] = Counter()

    async def settle(self, seconds: float) -> None:
        """Waits for the frames that are being made, but no longer than this."""
        if self._first:
            await asyncio.wait(self._first.values(), timeout=seconds)

    async def render(
        self, selection: Hashable, session: Session | None, execute: Callable[[], Awaitable[Frame]]
    ) -> Frame:
        if (making := self._first.get(selection)) is None:
            making = self._first[selection] = asyncio.create_task(self._make(execute))
        frame = making.result() if making.done() else await self._wait_for(selection, making)
        return frame if frame.suits(session) else await self._make(execute)

    async def _make(self, execute: Callable[[], Awaitable[Frame]]) -> Frame:
        async with self.turn():
            return await execute()

    async def _wait_for(self, selection: Hashable, making: asyncio.Task[Frame]) -> Frame:
        """The work stops only when the last who waits for it leaves."""
        self._awaited[selection] += 1
        try:
            return await asyncio.shield(making)
        finally:
            self._awaited[selection] -= 1
            if not self._awaited[selection] and making.cancel():
                del self._first[selection]
