"""Users' Markdown as HTML that is safe in a page, and the people that it names."""

import re
import unicodedata

import nh3
from markdown_it import MarkdownIt

MAX_MENTIONS = 20

# Raw HTML stays text. So do images, which would tell their host who reads them.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True, "linkify": True, "maxNesting": 20})
_MARKDOWN.enable(["strikethrough", "linkify"]).disable("image")
# Names may hold underscores and asterisks, so this one only tells code from prose.
_PROSE = MarkdownIt("commonmark", {"html": False, "maxNesting": 20}).disable(["emphasis", "escape"])
_CLEANER = nh3.Cleaner(url_schemes={"http", "https", "mailto"}, link_rel="nofollow noopener noreferrer")
_MENTION = re.compile(r"(?<![\w@/])@(?:\[([^\]\n]{1,200})\]|([^\s@\[\](){}<>,;:!?\"'\u2019/]{1,200}))")


def to_html(text: str) -> str:
    return _CLEANER.clean(_MARKDOWN.render(text))


def mentioned_names(text: str) -> list[str]:
    """`@name` and `@[name with spaces]`, outside code, each once."""
    if "@" not in text:
        return []
    spans = (child for block in _PROSE.parse(text) for child in block.children or ())
    prose = "\n".join(span.content for span in spans if span.type == "text")
    names = (spaced.strip() or plain.rstrip(".*~") for spaced, plain in _MENTION.findall(prose))
    return list(dict.fromkeys(unicodedata.normalize("NFC", name) for name in names if name))[:MAX_MENTIONS]
