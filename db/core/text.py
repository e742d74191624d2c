"""Checks on the text that users send."""

import re
from collections.abc import Container, Mapping

from db.core.errors import ErrorCode, Refusal
from db.core.words import say

MAX_NAME = 200
MAX_LINK = 2_000
MAX_COMMENT = 5_000
MAX_POST = 20_000
MAX_DOCUMENT = 50_000

_LINK = re.compile(r"https?://[^\s/]+\S*", re.IGNORECASE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def checked_text(value: str, field: str, limit: int, *, required: bool = False) -> str:
    """The text as it was typed."""
    if len(value) > limit:
        cause = say(
            "text_too_long",
            "The {field:words} has {length:,} characters. The limit is {most:,}.",
            field=field,
            length=len(value),
            most=limit,
        )
        raise Refusal(ErrorCode.TOO_LARGE, cause, field)
    if _UNSTORABLE.search(value):
        cause = say("text_unstorable", "The {field:words} holds a NUL or a lone surrogate.", field=field)
        raise Refusal(ErrorCode.INVALID_INPUT, cause, field)
    if required and not value.strip():
        raise Refusal(ErrorCode.INVALID_INPUT, say("text_empty", "The {field:words} is empty.", field=field), field)
    return value


def checked_line(value: str, field: str, limit: int = MAX_NAME, *, required: bool = True) -> str:
    """A name or title: one line, without the spaces around it."""
    line = checked_text(value, field, limit, required=required).strip()
    if _CONTROL.search(line):
        cause = say("text_has_control_character", "The {field:words} holds a control character.", field=field)
        raise Refusal(ErrorCode.INVALID_INPUT, cause, field)
    return line


def checked_link(value: str, field: str) -> str:
    """The address of a web page, or nothing. Clients put it in a link, where another scheme could run code."""
    link = checked_line(value, field, MAX_LINK, required=False)
    if link and not _LINK.fullmatch(link):
        cause = say("link_invalid", "Give a whole address that starts with http:// or https://, with no spaces.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, field)
    return link


def require_no_null(settings: Mapping[str, object], nullable: Container[str] = ()) -> None:
    for name, value in settings.items():
        if value is None and name not in nullable:
            cause = say("setting_null", "A setting cannot be null. Leave it out to keep it.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, name)


def require_confirmed(name: str, confirmed_name: str) -> None:
    """For what cannot be brought back."""
    if name != confirmed_name:
        cause = say("name_not_confirmed", "Confirm with its exact name.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "confirm_name")
