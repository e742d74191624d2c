"""The pages for browsers, and the files that the build hook in server/web bundles for them."""

import secrets
from pathlib import Path

from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).parent.parent / "web" / "static"

# Addresses are relative, so the page works under any prefix that a proxy adds.
GRAPHIQL_HTML = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Mapledger GraphiQL</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="static/graphiql.css" nonce="{nonce}">
<script type="module" src="static/graphiql.js"></script>
<div id="graphiql"></div>
<noscript>GraphiQL needs JavaScript. Other clients can POST their queries to this address.</noscript>
</html>
"""

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def graphiql_page() -> Response:
    if not STATIC.is_dir():
        return PlainTextResponse(
            "GraphiQL has not been built. Reinstall with `uv sync --reinstall-package mapledger`.", 503
        )
    nonce = secrets.token_urlsafe()
    return HTMLResponse(
        GRAPHIQL_HTML.format(nonce=nonce),
        headers={
            "Content-Security-Policy": POLICY.format(nonce=nonce),
            # The nonce is for one use, and the same address answers other clients in JSON.
            "Cache-Control": "no-store",
        },
    )


class RevalidatedFiles(StaticFiles):
    """The files keep their names across releases, so browsers must check their copy each time."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


static_files = Mount("/static", RevalidatedFiles(directory=STATIC, check_dir=False))
