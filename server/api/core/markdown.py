"""Markdown fields."""

from db.core.markdown import to_html
from server.api.core.context import Info
from server.api.core.declare import priced
from server.runtime.text_work import TextWork

_HTML = TextWork(to_html, quick=200, capacity=1_000_000)

html_field = priced(cost=40)


async def rendered(info: Info, text: str) -> str:
    if (html := _HTML.at_once(text)) is not None:
        return html
    async with info.context.text_turn():
        return _HTML.at_once(text) or await _HTML.in_thread(text)
