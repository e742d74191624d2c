"""A long reply about a project, read and sent in pieces."""

import asyncio
import logging
from collections.abc import AsyncIterator

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from db.core.errors import DatabaseUnavailable, Refusal
from server.routes.visits import Visit
from server.runtime.pool_shares import within_share

log = logging.getLogger(__name__)


class Download(StreamingResponse):
    """An error midway closes the connection before the last chunk, which clients report as a broken transfer."""

    def __init__(self, visit: Visit, pieces: AsyncIterator[str], media_type: str, filename: str | None = None) -> None:
        self._visit, self._pieces = visit, pieces
        attachment = {"content-disposition": f'attachment; filename="{filename}"'} if filename else {}
        super().__init__((), headers={"cache-control": "no-store"} | attachment, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._visit.services.throttle.socket(self._visit.client):
            if scope["method"] != "HEAD":
                # Until the status is sent, trouble can still be answered with one of its own.
                self.body_iterator = self._body(await self._next_piece())
            try:
                await super().__call__(scope, receive, send)
            except (Refusal, DatabaseUnavailable) as error:
                log.warning("A download from project %s was broken off: %s", self._visit.project, error)

    async def _body(self, piece: str | None) -> AsyncIterator[str]:
        while piece is not None:
            yield piece
            # Shielded, because cancelling a statement when the client leaves would cost its connection.
            piece = await asyncio.shield(self._next_piece())

    async def _next_piece(self) -> str | None:
        async with within_share(self._visit.services.pool_shares.files):
            piece = await anext(self._pieces, None)
            # After the read, or a project that was deleted meanwhile would look like a short one.
            await self._visit.check_again()
        return piece
