"""Browsers are signed in only at the public URL, so one that uses another name for this machine is sent there."""

import ipaddress
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from server.transport.clients import services_of

# A proxy can change the Host header, so that even the right address looks wrong. The mark ends that after one turn.
_REDIRECTED = "redirected"


class Page(HTMLResponse):
    """A browser that came by another name gets the way to the public address instead."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = to_public_address(Request(scope)) or super().__call__
        await answer(scope, receive, send)


def to_public_address(request: Request) -> Response | None:
    public_url, given = services_of(request).settings.public_url, request.url
    loads_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if not loads_page or _REDIRECTED in request.query_params or not _is_other_name(str(given), public_url):
        return None
    target = f"{public_url}{given.path}?{given.include_query_params(**{_REDIRECTED: 1}).query}"
    return RedirectResponse(target, 307, {"cache-control": "no-store"})


def _is_other_name(given_url: str, public_url: str) -> bool:
    """Another port may be a tunnel or a container's, and then the browser cannot reach the public one."""
    try:
        given, public = urlsplit(given_url), urlsplit(public_url)
        names = {given.hostname or "", public.hostname or ""}
        return len(names) == 2 and given.port == public.port and all(map(_is_this_machine, names))
    except ValueError:
        return False


def _is_this_machine(name: str) -> bool:
    """Raises ValueError for any other name than `localhost` or an address."""
    if name.rpartition(".")[2] == "localhost":
        return True
    address = ipaddress.ip_address(name)
    return address.is_loopback or address.is_unspecified
