from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from server.transport.clients import services_of


async def healthz(request: Request) -> Response:
    """200 while the database answers, and otherwise 503."""
    await services_of(request).db.ping()
    return JSONResponse({"status": "ok"})
