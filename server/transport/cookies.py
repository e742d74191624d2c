"""The session cookie, which only our own pages can use."""

from datetime import timedelta

from starlette.requests import HTTPConnection
from starlette.responses import Response

from server.settings import Settings, origin_of

SESSION = "mapledger_session"


def comes_from_our_pages(connection: HTTPConnection, settings: Settings) -> bool:
    """SameSite is not enough: it counts other ports and sibling domains as the same site."""
    if origin := connection.headers.get("origin"):
        return origin == origin_of(settings.public_url)
    return connection.headers.get("sec-fetch-site", "none") in ("same-origin", "none")


def read_cookie(connection: HTTPConnection, settings: Settings, name: str) -> str | None:
    return connection.cookies.get(_full_name(settings, name))


def set_cookie(response: Response, settings: Settings, name: str, value: str, lifetime: timedelta) -> None:
    seconds = int(lifetime.total_seconds())
    response.set_cookie(
        _full_name(settings, name), value, seconds, secure=_is_secure(settings), httponly=True, samesite="lax"
    )


def _full_name(settings: Settings, name: str) -> str:
    # The prefix keeps a sibling domain from planting a cookie of this name.
    return f"__Host-{name}" if _is_secure(settings) else name


def _is_secure(settings: Settings) -> bool:
    return settings.public_url.lower().startswith("https:")
