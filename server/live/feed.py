"""One project's log, read once for all of this process's watchers.

Watchers pull. Each holds only a position: one that keeps up takes the batches that all share, and one that
lags reads the log by itself. So nothing is ever queued for a slow client.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from db.access.rights import no_such_project, shut_out
from db.core.engine import Database
from db.core.errors import DatabaseUnavailable, Refusal
from db.mapping.history import read_log
from db.mapping.model import Action
from server.live.frames import Frames

MAX_FRAME_ACTIONS = 100
RETRY_SECONDS = 0.5
POLL_SECONDS = 5
_SHARED_SECONDS = 2
_PAUSE_PER_WATCHER = 0.0001
_LONGEST_PAUSE = 0.2
_WOKEN_AT_ONCE = 100

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Batch:
    position: int
    actions: Sequence[Action]
    read_at: float = 0
    frames: Frames = field(default_factory=Frames)
    _narrowed: dict[frozenset[int], "Batch"] = field(default_factory=dict)

    def narrowed(self, tasks: frozenset[int]) -> "Batch":
        if tasks not in self._narrowed:
            self._narrowed[tasks] = Batch(self.position, [a for a in self.actions if a.task_number in tasks])
        return self._narrowed[tasks]


@dataclass(eq=False)
class Watcher:
    token: int | None
    joined_at: float = field(default_factory=time.monotonic)
    refusal: Refusal | None = None


class Feed:
    def __init__(self, db: Database, project: int, position: int) -> None:
        self._db = db
        self._project = project
        self._position = position
        self._recent: dict[int, Batch] = {}
        self._waiting: list[asyncio.Future[None]] = []
        self.watchers: set[Watcher] = set()
        self.wake = asyncio.Event()
        self.pump = asyncio.create_task(self._pump())

    async def next_batch(self, watcher: Watcher, after: int) -> Batch:
        while True:
            if watcher.refusal:
                raise watcher.refusal
            if after >= self._position:
                self._waiting.append(moved := asyncio.get_running_loop().create_future())
                await moved
                continue
            batch = self._recent.get(after)
            # An older batch might hold a text that was redacted before this watcher came.
            if batch and batch.read_at >= watcher.joined_at:
                return batch
            through = min(self._position, after + MAX_FRAME_ACTIONS)
            try:
                actions = await read_log(self._db, self._project, after, through)
            except DatabaseUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if not actions:
                raise no_such_project()
            return Batch(through, actions)

    async def _pump(self) -> None:
        while True:
            self.wake.clear()
            started = time.monotonic()
            try:
                more = await self._advance()
            except Exception as error:
                if not isinstance(error, DatabaseUnavailable):
                    log.exception("Could not read the log of project %s", self._project)
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if not more:
                # The more there are to send to, the more it pays to gather actions into one frame.
                pause = min(_LONGEST_PAUSE, 0.01 + len(self.watchers) * _PAUSE_PER_WATCHER)
                await asyncio.sleep(started + pause - time.monotonic())
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self.wake.wait()

    async def _advance(self) -> bool:
        start, now = self._position, time.monotonic()
        actions = await read_log(self._db, self._project, start, start + MAX_FRAME_ACTIONS)
        # Asked after the read, so that nobody gets an action from after they lost access.
        watchers = list(self.watchers)
        refusals = await shut_out(self._db, self._project, list({watcher.token for watcher in watchers}))
        for watcher in watchers if refusals else ():
            watcher.refusal = watcher.refusal or refusals.get(watcher.token)
        self._recent = {at: batch for at, batch in self._recent.items() if now - batch.read_at < _SHARED_SECONDS}
        if actions:
            self._position = actions[-1].position
            self._recent[start] = Batch(self._position, actions, now)
        if actions or refusals:
            await self._wake_watchers(self._recent.get(start))
        else:
            self._waiting = [moved for moved in self._waiting if not moved.done()]
        return len(actions) == MAX_FRAME_ACTIONS

    async def _wake_watchers(self, batch: Batch | None) -> None:
        """A few at a time, so that requests get their turn, and most watchers find their frame made already."""
        waiting, self._waiting = self._waiting, []
        for first in range(0, len(waiting), _WOKEN_AT_ONCE):
            for moved in waiting[first : first + _WOKEN_AT_ONCE]:
                if not moved.done():
                    moved.set_result(None)
            await asyncio.sleep(0)
            if batch and not first:
                await batch.frames.settle(_LONGEST_PAUSE)
