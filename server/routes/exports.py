"""A project's tasks, history and contributors as downloads."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from db.core.engine import Runner
from db.reports.exports.files import contributors_csv, history_csv, tasks_geojson
from server.routes.addresses import Resource
from server.routes.visits import Visit, admit, number_in, project_routes
from server.runtime.pool_shares import within_share

_FILES: dict[str, tuple[Callable[[Runner, int], AsyncIterator[str]], str]] = {
    "tasks.geojson": (tasks_geojson, "application/geo+json"),
    "history.csv": (history_csv, "text/csv"),
    "contributors.csv": (contributors_csv, "text/csv"),
}


class _Download(StreamingResponse):
    """An error midway closes the connection before the last chunk, which clients report as a broken transfer."""

    def __init__(self, visit: Visit, file: str, with_body: bool) -> None:
        write, media_type = _FILES[file]
        self._visit = visit
        self._pieces = write(visit.services.db, visit.project)
        attachment = f'attachment; filename="project-{visit.project}-{file}"'
        headers = {"cache-control": "no-store", "content-disposition": attachment}
        super().__init__(self._body() if with_body else [], headers=headers, media_type=media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._visit.services.throttle.socket(self._visit.client):
            await super().__call__(scope, receive, send)

    async def _body(self) -> AsyncIterator[str]:
        # Shielded, because cancelling a statement when the client leaves would cost its connection.
        while (piece := await asyncio.shield(self._next_piece())) is not None:
            yield piece

    async def _next_piece(self) -> str | None:
        async with within_share(self._visit.services.pool_shares.files):
            piece = await anext(self._pieces, None)
            # After the read, or a project that was deleted meanwhile would look like a short one.
            await self._visit.check_again()
        return piece


async def _export(file: str, request: Request) -> Response:
    visit = await admit(request, Resource.export(number_in(request, "project"), file))
    return _Download(visit, file, with_body=request.method == "GET")


ROUTES = [route for file in _FILES for route in project_routes(file, partial(_export, file), any_origin=False)]
