"""Callers who would send the same statement at the same time share one round trip, and one commit."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import orjson

from db.errors import DatabaseUnavailable

# More would save little, and leave this process idle while the database works.
MAX_GATHERED = 16

Send: TypeAlias = Callable[[str], Awaitable[Sequence[Any]]]
"""Takes a JSON array of items, and gives an answer for each."""


@dataclass(frozen=True, slots=True)
class _Caller:
    item: bytes
    owner: int | None
    answer: asyncio.Future[Any]


class Gathering:
    """Each lane has one statement under way. Nobody waits for company: whoever comes meanwhile goes with the next."""

    def __init__(self) -> None:
        self._lanes: dict[Hashable, deque[_Caller]] = {}
        self._senders: set[asyncio.Task[None]] = set()

    async def ask(self, lane: Hashable, send: Send, item: object, owner: int | None) -> Any:
        """Two items of one owner never go together."""
        # Encoded here, so that an item that cannot be fails alone.
        caller = _Caller(orjson.dumps(item), owner, asyncio.get_running_loop().create_future())
        if lane not in self._lanes:
            self._lanes[lane] = deque()
            sender = asyncio.create_task(self._serve(lane, send))
            self._senders.add(sender)
            sender.add_done_callback(self._senders.discard)
        self._lanes[lane].append(caller)
        return await caller.answer

    async def close(self) -> None:
        for sender in self._senders:
            sender.cancel()
        await asyncio.gather(*self._senders, return_exceptions=True)

    async def _serve(self, lane: Hashable, send: Send) -> None:
        waiting = self._lanes[lane]
        group: list[_Caller] = []
        try:
            while group := _next_group(waiting):
                try:
                    answers = await send((b"[%b]" % b",".join(caller.item for caller in group)).decode())
                except Exception as error:
                    # In an outage, each group would otherwise wait out the failures of all those before it.
                    for caller in [*group, *waiting] if isinstance(error, DatabaseUnavailable) else group:
                        if not caller.answer.done():
                            caller.answer.set_exception(error)
                else:
                    for caller, answer in zip(group, answers, strict=True):
                        if not caller.answer.done():
                            caller.answer.set_result(answer)
        finally:
            for caller in [*group, *self._lanes.pop(lane)]:
                caller.answer.cancel()


def _next_group(waiting: deque[_Caller]) -> list[_Caller]:
    group: list[_Caller] = []
    held_back: list[_Caller] = []
    owners = set()
    while waiting and len(group) < MAX_GATHERED:
        caller = waiting.popleft()
        if caller.owner is not None and caller.owner in owners:
            held_back.append(caller)
        elif not caller.answer.done():
            group.append(caller)
            owners.add(caller.owner)
    waiting.extendleft(reversed(held_back))
    return group
