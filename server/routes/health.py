"""Probes for supervisors and load balancers."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from db.admin.migrate import schema_is_current
from db.admin.writable import require_writable
from db.core.engine import Database
from db.core.errors import DatabaseUnavailable
from db.core.outages import WritesRefused
from server.transport.clients import services_of

READY_SECONDS = 2


async def healthz(request: Request) -> Response:
    """200 while the database answers, and otherwise 503."""
    await services_of(request).db.ping()
    return JSONResponse({"status": "ok"})


async def readyz(request: Request) -> Response:
    """200 while this process should be sent requests, and otherwise 503 with the reasons."""
    services = services_of(request)
    asking = asyncio.create_task(_database_problems(services.db))
    try:
        # Not a timeout around it, which would also wait for a silent database to confirm the cancellation.
        await asyncio.wait([asking], timeout=READY_SECONDS)
        problems = asking.result() if asking.done() else ["database"]
    finally:
        asking.cancel()
    if not services.listening.is_set():
        problems.append("listener")
    if services.stopping.is_set():
        problems.append("stopping")
    body = {"status": "not ready" if problems else "ready", "problems": problems}
    return JSONResponse(body, 503 if problems else 200, {"cache-control": "no-store"})


async def _database_problems(db: Database) -> list[str]:
    try:
        if not await schema_is_current(db):
            return ["schema"]
        await require_writable(db)
    except WritesRefused:
        return ["writes"]
    except DatabaseUnavailable:
        return ["database"]
    return []
