"""The ASGI application of one server process."""

import asyncio
import multiprocessing
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route, WebSocketRoute

from db.engine import Database
from db.errors import DatabaseUnavailable, Refusal
from db.signals import listen
from server.live.hub import Hub
from server.routes.health import healthz
from server.routes.refusals import refusal_response
from server.routes.web import static_files
from server.services import Services
from server.settings import Settings
from server.throttle import Throttle, Throttled
from server.transport.http import graphql_endpoint
from server.transport.sockets import Sockets


def create_app(settings: Settings) -> Starlette:
    """`settings.database_url` names a database that is migrated already."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Services]]:
        assert settings.database_url is not None
        _stop_with_parent()
        db = Database(settings.database_url, settings.pool_size)
        hub = Hub(db)
        listening = asyncio.create_task(listen(settings.database_url, hub.receive))
        try:
            yield {"services": Services(settings, db, hub, Throttle(settings.rate_limit, settings.max_sockets))}
        finally:
            listening.cancel()
            await asyncio.wait([listening])
            await db.close()

    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.allowed_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["authorization"],
    )
    return Starlette(
        routes=[
            Route("/graphql", graphql_endpoint, methods=["GET", "POST"]),
            WebSocketRoute("/graphql", Sockets(settings).serve),
            Route("/healthz", healthz),
            static_files,
        ],
        middleware=[cors] if settings.allowed_origins else [],
        exception_handlers=dict.fromkeys((Refusal, DatabaseUnavailable, Throttled), refusal_response),
        lifespan=lifespan,
    )


def _stop_with_parent() -> None:
    """A worker whose supervisor was killed would otherwise keep the port for ever."""
    if parent := multiprocessing.parent_process():
        loop = asyncio.get_running_loop()

        def stop() -> None:
            loop.remove_reader(parent.sentinel)
            signal.raise_signal(signal.SIGTERM)

        loop.add_reader(parent.sentinel, stop)
