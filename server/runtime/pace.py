"""How long pieces of work give way to other requests."""

import asyncio
import time

from db.core.queues import Queues

_PAUSE_SECONDS = 0.001
_MOST_PAUSES = 4


class Pace:
    def __init__(self) -> None:
        self._next = asyncio.Lock()
        self.texts = Queues(1)

    async def give_way(self) -> None:
        """Returns to one caller at a time, once the event loop has been idle or has had a few rounds.

        One round would not do: a simple read needs some twenty, and would wait for a piece of work in each.
        """
        async with self._next:
            for _ in range(_MOST_PAUSES):
                start = time.perf_counter()
                await asyncio.sleep(_PAUSE_SECONDS)
                if time.perf_counter() - start < 3 * _PAUSE_SECONDS:
                    return
