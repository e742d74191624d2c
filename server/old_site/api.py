"""The reading part of the Tasking Manager's API: its addresses, who is asking, and its errors."""

from collections.abc import Awaitable, Callable

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from db.core.errors import DatabaseUnavailable, Refusal
from server.api.core.context import Context
from server.old_site import figures, projects, tasks
from server.old_site.calls import Call, Failure, reply
from server.routes.refusals import status_of
from server.runtime.throttle import Throttled
from server.transport.clients import admit_client, client_of, services_of
from server.transport.errors import explain

ROOT = "/api/v2"

Answer = Callable[[Call], Awaitable[Response]]

# Any site's page may read. It gains no rights by that, because the cookie counts only on our own.
_HEADERS = {
    "access-control-allow-origin": "*",
    "access-control-expose-headers": "content-disposition, retry-after",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
}
_SUB_CODES = {400: "InvalidData", 401: "InvalidToken"}


class CorsElsewhere(CORSMiddleware):
    """The operator's list of origins is for all addresses but these."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope.get("path", "").startswith(f"{ROOT}/")
        await (self.app if is_open else super().__call__)(scope, receive, send)


class _Endpoint:
    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            response = _preflight() if request.method == "OPTIONS" else await self._answer(await _admit(request))
            response.headers.update(_HEADERS)
            # A download can still be refused here, but only before anything is sent.
            await response(scope, receive, send)
        except (Failure, Refusal, DatabaseUnavailable, Throttled) as error:
            await _failed(error)(scope, receive, send)


async def _admit(request: Request) -> Call:
    """Tools written for the Tasking Manager send their key as `Token KEY`."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    session = await admit_client(request, f"{'Bearer' if scheme.lower() == 'token' else scheme} {secret}")
    return Call(request, Context(services_of(request), session, client_of(request, session)))


def _preflight() -> Response:
    """Every method passes, so that a page can read why it is refused."""
    allowed = {"access-control-allow-methods": "*", "access-control-allow-headers": "authorization, *"}
    return Response(headers=allowed | {"access-control-max-age": "7200"})


def _failed(error: Exception) -> Response:
    if isinstance(error, Failure):
        return reply(error.body, error.status, _HEADERS | ({"allow": "GET, HEAD"} if error.status == 405 else {}))
    explained = explain(error, None)[0]
    code: str = explained["extensions"]["code"]
    status, headers = status_of(code)
    return reply(Failure(status, _SUB_CODES.get(status, code), explained["message"]).body, status, _HEADERS | headers)


async def _heartbeat(call: Call) -> Response:
    """Monitors match these words. There is no release of the Tasking Manager to name."""
    await call.context.db.ping()
    return reply({"status": "Fastapi healthy", "release": None})


async def _elsewhere(call: Call) -> Response:
    method = call.request.method
    raise call.not_served() if method in ("GET", "HEAD") else call.not_served(f"the method {method}", 405)


_ANSWERS: dict[str, Answer] = {
    "system/heartbeat": _heartbeat,
    "projects": projects.project_list,
    "projects/{project}": projects.whole_project,
    "projects/{project}/queries/summary": projects.summary,
    "projects/{project}/queries/aoi": projects.area,
    "projects/{project}/queries/priority-areas": projects.priority_areas,
    "projects/{project}/tasks": tasks.all_tasks,
    "projects/{project}/tasks/{task}": tasks.one_task,
    "projects/{project}/contributions": figures.contributions,
    "projects/{project}/contributions/queries/day": figures.days,
    "projects/{project}/statistics": figures.statistics,
    "projects/{project}/activities": tasks.activities,
    "projects/{project}/activities/latest": tasks.latest_activities,
}

ROUTES = [
    *(
        Route(f"{ROOT}/{path}{slash}", _Endpoint(answer), methods=["GET"])
        for path, answer in _ANSWERS.items()
        for slash in ("/", "")
    ),
    # With no methods named, it takes all of them.
    Route(f"{ROOT}/{{rest:path}}", _Endpoint(_elsewhere)),
]
