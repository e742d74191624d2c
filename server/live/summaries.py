"""The summaries of all of this process's watchers, read together whenever some may have changed."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from db.access.rights import token_revoked
from db.accounts.tokens import Session, valid_tokens
from db.core.engine import Database
from db.core.errors import DatabaseUnavailable
from db.core.signals import Signal
from db.synoptic.summary import SummaryRow, get_summaries, members_among
from server.live.feed import RETRY_SECONDS

_PAUSE_SECONDS = 0.2
_POLL_SECONDS = 30
_USERS_AT_ONCE = 100

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Watcher:
    """Holds only the newest summary, so nothing is queued for a slow client."""

    session: Session
    wants_rows: bool
    rows: list[SummaryRow] | None = None
    revoked: bool = False
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class Summaries:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._watchers: set[_Watcher] = set()
        self._wake = asyncio.Event()
        self._projects: set[int] = set()
        self._users: set[int] = set()
        self._everyone = False

    def receive(self, signal: str, subject: int) -> None:
        if not self._watchers or signal == Signal.WORK:
            return
        if signal in (Signal.PROJECT, Signal.COUNTS):
            self._projects.add(subject)
        elif signal == Signal.USER:
            self._users.add(subject)
        else:
            self._everyone = True
        self._wake.set()

    async def watch(self, session: Session, *, wants_rows: bool) -> AsyncGenerator[list[SummaryRow], None]:
        watcher = _Watcher(session, wants_rows)
        self._watchers.add(watcher)
        self.receive(Signal.USER, session.user.id)
        try:
            while await watcher.changed.wait():
                watcher.changed.clear()
                if watcher.revoked:
                    raise token_revoked()
                yield watcher.rows or []
        finally:
            self._watchers.remove(watcher)

    async def keep_fresh(self) -> None:
        """Until cancelled."""
        while True:
            try:
                await asyncio.wait_for(self._wake.wait(), _POLL_SECONDS)
            except TimeoutError:
                self._everyone = True
            self._wake.clear()
            try:
                await self._refresh(await self._concerned())
            except Exception as error:
                if not isinstance(error, DatabaseUnavailable):
                    log.exception("Could not read the summaries")
                self.receive(Signal.MISSED, 0)
                await asyncio.sleep(RETRY_SECONDS)
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _concerned(self) -> list[_Watcher]:
        everyone, projects, users = self._everyone, self._projects, self._users
        self._everyone, self._projects, self._users = False, set(), set()
        if projects and not everyone:
            watching = {watcher.session.user.id for watcher in self._watchers}
            users.update(await members_among(self._db, list(watching), list(projects)))
        return [
            watcher
            for watcher in self._watchers
            # Someone who has just been removed is no member, but still has the project's row.
            if everyone
            or watcher.session.user.id in users
            or any(row.project in projects for row in watcher.rows or ())
        ]

    async def _refresh(self, concerned: list[_Watcher]) -> None:
        for start in range(0, len(concerned), _USERS_AT_ONCE):
            watchers = concerned[start : start + _USERS_AT_ONCE]
            summaries = await get_summaries(self._db, list({w.session.user.id for w in watchers if w.wants_rows}))
            valid = await valid_tokens(self._db, [watcher.session.token for watcher in watchers])
            for watcher in watchers:
                rows = summaries[watcher.session.user.id] if watcher.wants_rows else []
                watcher.revoked = watcher.session.token not in valid
                if watcher.revoked or rows != watcher.rows:
                    watcher.rows = rows
                    watcher.changed.set()
