"""Callers who would send the same statement at the same time share one round trip, and one commit."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import orjson

from db.core.errors import DatabaseUnavailable

# More would save little, and leave this process idle while the database works.
MAX_GATHERED = 16
# How many of one owner's items others may pass. Without a bound, each statement would scan them all.
_MAX_HELD_BACK = 500

Send: TypeAlias = Callable[[str], Awaitable[Sequence[Any]]]
"""Takes a JSON array of items, and gives an answer for each."""


@dataclass(slots=True)
class _Caller:
    item: bytes
    owner: int | None
    answer: asyncio.Future[Any]


@dataclass(slots=True)
class _Queue:
    key: Hashable
    send: Send
    waiting: deque[_Caller] = field(default_factory=deque)
    under_way: dict[asyncio.Task[None], list[_Caller]] = field(default_factory=dict)
    sent_at: float = 0
    outages_in_a_row: int = 0


class Gathering:
    """A queue has one statement under way. Nobody waits for company: whoever comes meanwhile goes with the next."""

    def __init__(self) -> None:
        self._queues: dict[Hashable, _Queue] = {}

    async def ask(self, key: Hashable, send: Send, item: object, owner: int | None, overtake_after: float) -> Any:
        """Two items of one owner never go together. A statement that is late by `overtake_after` is not waited for."""
        # Encoded here, so that an item that cannot be fails alone.
        caller = _Caller(orjson.dumps(item), owner, asyncio.get_running_loop().create_future())
        queue = self._queues.get(key) or self._queues.setdefault(key, _Queue(key, send))
        queue.waiting.append(caller)
        if not queue.under_way or time.monotonic() - queue.sent_at > overtake_after:
            self._start(queue)
        try:
            return await caller.answer
        except asyncio.CancelledError:
            # What nobody waits for any more should not commit later.
            for sender, group in queue.under_way.items():
                if group and not sender.cancelling() and all(each.answer.cancelled() for each in group):
                    sender.cancel()
            raise

    async def settle(self) -> None:
        """Waits until the statements that were given up have been cancelled in the database too."""
        senders = [sender for queue in self._queues.values() for sender in queue.under_way if sender.cancelling()]
        await asyncio.gather(*senders, return_exceptions=True)

    def _start(self, queue: _Queue) -> None:
        group: list[_Caller] = []
        sender = asyncio.create_task(_serve(queue, group))
        queue.under_way[sender], queue.sent_at = group, time.monotonic()
        sender.add_done_callback(lambda _: self._end(queue, sender))

    def _end(self, queue: _Queue, sender: asyncio.Task[None]) -> None:
        del queue.under_way[sender]
        if any(not caller.answer.done() for caller in queue.waiting):
            self._start(queue)
        elif not queue.under_way:
            del self._queues[queue.key]


async def _serve(queue: _Queue, group: list[_Caller]) -> None:
    """`group` holds the callers whose statement is under way."""
    while _refill(group, queue.waiting):
        queue.sent_at = time.monotonic()
        try:
            answers = await queue.send((b"[%b]" % b",".join(caller.item for caller in group)).decode())
            for caller, answer in zip(group, answers, strict=True):
                if not caller.answer.done():
                    caller.answer.set_result(answer)
            queue.outages_in_a_row = 0
        except Exception as error:
            queue.outages_in_a_row += isinstance(error, DatabaseUnavailable)
            _fail(group, error)
            # One failure may be one bad connection. After two, each group would wait out all those before it.
            if queue.outages_in_a_row > 1 and isinstance(error, DatabaseUnavailable):
                _fail(queue.waiting, error)


def _refill(group: list[_Caller], waiting: deque[_Caller]) -> bool:
    group.clear()
    held_back: list[_Caller] = []
    owners = set()
    while waiting and len(group) < MAX_GATHERED and len(held_back) < _MAX_HELD_BACK:
        caller = waiting.popleft()
        if caller.owner is not None and caller.owner in owners:
            held_back.append(caller)
        elif not caller.answer.done():
            group.append(caller)
            owners.add(caller.owner)
    waiting.extendleft(reversed(held_back))
    return bool(group)


def _fail(callers: Iterable[_Caller], error: Exception) -> None:
    for caller in callers:
        if not caller.answer.done():
            caller.answer.set_exception(error)
