"""The pages behind the links in emails. Mail scanners open every link, so only a POST changes anything."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from db.notifications.mail.addresses import address_to_confirm, confirm_address
from db.notifications.mail.frequencies import is_unsubscribe_key, unsubscribe
from jobs.mail.messages import CONFIRM_PATH, UNSUBSCRIBE_PATH
from server.transport.clients import admit_client, services_of

_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "content-security-policy": "default-src 'none'; form-action 'self'; frame-ancestors 'none'",
}


async def confirmation_page(request: Request) -> Response:
    await admit_client(request, None)
    db, secret = services_of(request).db, request.path_params["secret"]
    if request.method == "POST":
        if await confirm_address(db, secret):
            return _page("Address confirmed", "Your notifications will be sent to this address from now on.")
    elif address := await address_to_confirm(db, secret):
        return _page("Confirm your address", f"Send notifications to {address}?", button="Confirm")
    return _page("This link does not work", "It has expired or been replaced. Set your address again.", status=404)


async def unsubscribe_page(request: Request) -> Response:
    await admit_client(request, None)
    db, key = services_of(request).db, request.path_params["key"]
    if not await is_unsubscribe_key(db, key):
        return _page("This link does not work", "It is wrong, or its account has been erased.", status=404)
    if request.method != "POST":
        return _page("Unsubscribe", "Stop sending notifications to this address?", button="Unsubscribe")
    await unsubscribe(db, key)
    return _page("Unsubscribed", "No more notifications will be sent to this address.")


def _page(title: str, words: str, *, button: str | None = None, status: int = 200) -> Response:
    form = f'<form method="post"><button>{button}</button></form>' if button else ""
    return HTMLResponse(
        '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title} - Mapledger</title><h1>{title}</h1><p>{escape(words)}</p>{form}</html>",
        status,
        _HEADERS,
    )


ROUTES = [
    Route(CONFIRM_PATH + "/{secret}", confirmation_page, methods=["GET", "POST"]),
    Route(UNSUBSCRIBE_PATH + "/{key:uuid}", unsubscribe_page, methods=["GET", "POST"]),
]
