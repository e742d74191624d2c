"""An error that ends an HTTP request, as a status and a GraphQL-shaped body."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from server.transport.errors import explain

_STATUS = {
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "TOO_LARGE": 413,
    "RATE_LIMITED": 429,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}, 503: {"retry-after": "1"}}


def refusal_response(_: Request, error: Exception) -> Response:
    errors = explain(error)
    status = _STATUS.get(errors[0]["extensions"]["code"], 400)
    return JSONResponse({"errors": errors}, status, _HEADERS.get(status))
