"""A feature's properties must fit in a jsonb column."""

import json
import math
import re
from typing import Any

from db.core.words import Phrase, say
from db.geometry.area import invalid_area, oversized_area

MAX_PROPERTY_BYTES = 100_000
MAX_PROPERTY_DEPTH = 32

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def check_properties(properties: dict[str, Any], owner: Phrase) -> None:
    if not properties:
        return
    _check_value(properties, owner, depth=0)
    if len(as_json(properties).encode()) > MAX_PROPERTY_BYTES:
        raise oversized_area(
            say(
                "properties_too_large",
                "{owner} has more than {most:,} bytes of properties.",
                owner=owner,
                most=MAX_PROPERTY_BYTES,
            )
        )


def _check_value(value: object, owner: Phrase, depth: int) -> None:
    if depth > MAX_PROPERTY_DEPTH:
        raise invalid_area(
            say(
                "properties_too_deep",
                "{owner} has properties that cannot be stored: they hold values nested more than {most} deep.",
                owner=owner,
                most=MAX_PROPERTY_DEPTH,
            )
        )
    match value:
        case str() if UNSTORABLE.search(value):
            raise invalid_area(
                say(
                    "properties_text_unstorable",
                    "{owner} has properties that cannot be stored: "
                    "they hold a NUL character or half of a surrogate pair.",
                    owner=owner,
                )
            )
        case int() if abs(value) >= 1e300:
            raise invalid_area(
                say(
                    "properties_number_too_long",
                    "{owner} has properties that cannot be stored: they hold a number of more than 300 digits.",
                    owner=owner,
                )
            )
        case float() if not math.isfinite(value):
            raise invalid_area(
                say(
                    "properties_number_not_finite",
                    "{owner} has properties that cannot be stored: they hold NaN or an infinite number.",
                    owner=owner,
                )
            )
        case str() | int() | float() | None:
            return
        case dict() if all(isinstance(key, str) for key in value):
            members = [*value, *value.values()]
        case list() | tuple():
            members = list(value)
        case _:
            raise invalid_area(
                say(
                    "properties_not_json",
                    "{owner} has properties that cannot be stored: they hold a value that is not JSON.",
                    owner=owner,
                )
            )
    for member in members:
        _check_value(member, owner, depth + 1)
