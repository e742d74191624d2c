"""Markdown fields."""

import asyncio

from db.core.markdown import to_html
from server.api.core.declare import priced

_QUICK_CHARACTERS = 1_000

html_field = priced(cost=40)


async def rendered(text: str) -> str:
    return to_html(text) if len(text) <= _QUICK_CHARACTERS else await asyncio.to_thread(to_html, text)
