"""The ASGI application of one server process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route, WebSocketRoute

from db.accounts.sign_in import signing_secret
from db.engine import Database
from db.errors import DatabaseUnavailable, Refusal
from db.signals import listen
from jobs.runner import Jobs, jobs_database
from server.live.hub import Hub
from server.live.summaries import Summaries
from server.routes import mail, maps, sign_in
from server.routes.health import healthz
from server.routes.refusals import refusal_response
from server.routes.scheduled_tasks import scheduled_tasks
from server.routes.web import console_page, static_files
from server.services import Services
from server.settings import Settings
from server.signing import Signer
from server.stopping import told_to_stop
from server.throttle import Throttle, Throttled
from server.transport.http import graphql_endpoint
from server.transport.sockets import Sockets


def create_app(settings: Settings, *, with_jobs: bool = True) -> Starlette:
    """`settings.database_url` names a database that is migrated already."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Services]]:
        assert settings.database_url is not None
        db = Database(settings.database_url, settings.pool_size)
        signer = Signer(await signing_secret(db))
        jobs_db = jobs_database(settings.database_url)
        hub, summaries, jobs = Hub(db), Summaries(db), Jobs(jobs_db, settings)
        listening = listen(settings.database_url, hub.receive, summaries.receive, jobs.receive)
        background = [asyncio.create_task(listening), asyncio.create_task(summaries.keep_fresh())]
        if with_jobs:
            background.append(asyncio.create_task(jobs.work()))
        try:
            throttle = Throttle(settings.rate_limit, settings.max_sockets)
            with told_to_stop() as stopping:
                yield {"services": Services(settings, db, hub, summaries, throttle, jobs, signer, stopping)}
        finally:
            for task in background:
                task.cancel()
            await asyncio.wait(background)
            await db.close()
            await jobs_db.close()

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
            Route("/", console_page),
            Route("/healthz", healthz),
            Route("/scheduled_tasks", scheduled_tasks, methods=["POST"]),
            *sign_in.ROUTES,
            *maps.ROUTES,
            *mail.ROUTES,
            static_files,
        ],
        middleware=[cors] if settings.allowed_origins else [],
        exception_handlers=dict.fromkeys((Refusal, DatabaseUnavailable, Throttled), refusal_response),
        lifespan=lifespan,
    )
