"""A frame is sent only after a check of access that began once the frame was made.

So nothing that was read after a loss of access is sent. All who ask meanwhile share the next check.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from db.accounts.tokens import Session
from db.accounts.users import get_users
from db.core.engine import Database
from db.core.errors import DatabaseUnavailable, Refusal

RETRY_SECONDS = 0.5
WOKEN_AT_ONCE = 100


@dataclass(eq=False)
class Watcher:
    """One subscription. Its resolver gets this as its parent, and hands it to whatever it watches."""

    session: Session | None
    gate: "Gate" = field(init=False)
    joined_at: float = field(default_factory=time.monotonic)
    checked_at: float = 0
    refusal: Refusal | None = None
    outdated: bool = False
    """Its event holds something that it may no longer see, and another is on its way."""
    personal: bool = False
    """Its frames depend on who it is, so checks bring its user up to date."""

    @property
    def token(self) -> int | None:
        return self.session.token if self.session else None


async def wake(waiting: Sequence[asyncio.Future[None]]) -> None:
    """A few at a time, so that requests get their turn."""
    for first in range(0, len(waiting), WOKEN_AT_ONCE):
        for each in waiting[first : first + WOKEN_AT_ONCE]:
            if not each.done():
                each.set_result(None)
        await asyncio.sleep(0)


class Gate:
    def __init__(self, db: Database, judge: Callable[[Sequence[Watcher]], Awaitable[None]]) -> None:
        """`judge` marks those that are refused or outdated."""
        self._db = db
        self._judge = judge
        self._asking: dict[asyncio.Future[None], Watcher] = {}
        self._serving: asyncio.Task[None] | None = None

    async def confirm(self, watcher: Watcher, made_at: float, *, personal: bool) -> None:
        """Raises the watcher's refusal, if it has one by the time that a frame was made."""
        if personal and not watcher.personal:
            watcher.personal, made_at = True, time.monotonic()
        while watcher.checked_at <= made_at and not watcher.refusal:
            self._asking[checked := asyncio.get_running_loop().create_future()] = watcher
            if self._serving is None or self._serving.done():
                self._serving = asyncio.create_task(self._serve())
            await checked
        if watcher.refusal:
            raise watcher.refusal

    async def check(self, watchers: Iterable[Watcher]) -> None:
        started, chosen = time.monotonic(), list(watchers)
        if not chosen:
            return
        await self._judge(chosen)
        sessions = {watcher: watcher.session for watcher in chosen if watcher.personal and watcher.session}
        users = await get_users(self._db, [session.user.id for session in sessions.values()]) if sessions else {}
        for watcher, session in sessions.items():
            # A check that began later may have ended sooner.
            if watcher.checked_at < started:
                watcher.session = replace(session, user=users[session.user.id])
        for watcher in chosen:
            watcher.checked_at = max(watcher.checked_at, started)

    async def _serve(self) -> None:
        while self._asking:
            asking, self._asking = self._asking, {}
            try:
                await self.check(watcher for checked, watcher in asking.items() if not checked.done())
            except DatabaseUnavailable:
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                for checked in asking:
                    if not checked.done():
                        checked.set_exception(error)
            await wake(list(asking))
