"""Slugs: the names under which things stand in addresses, such as `red-cross`."""

import unicodedata

import regex

from db.core.errors import ErrorCode, Refusal
from db.core.text import MAX_NAME, checked_text
from db.core.words import say

MAX_SLUG = 60

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")


def slug_for(name: str, given: str | None) -> str:
    """`given` if there is one, and otherwise one that is made from the name."""
    if given is None:
        plain = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", name))
        given = "-".join(_WORD.findall(as_stored(plain)))[:MAX_SLUG].rstrip("-")
    slug = as_stored(given)
    if not slug or len(slug) > MAX_SLUG or slug != "-".join(_WORD.findall(slug)):
        cause = say(
            "slug_invalid",
            "Give a slug of up to {most} letters and digits, with single hyphens between its words.",
            most=MAX_SLUG,
        )
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "slug")
    return slug


def as_stored(slug: str) -> str:
    """Case and normal form make no difference."""
    return unicodedata.normalize("NFC", checked_text(slug, "slug", 20 * MAX_NAME).lower())


def slug_taken(slug: str) -> Refusal:
    cause = say("slug_taken", "The slug {slug} is taken. Choose another.", slug=slug)
    return Refusal(ErrorCode.INVALID_INPUT, cause, "slug")
