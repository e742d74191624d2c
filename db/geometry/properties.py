"""A feature's properties must fit in a jsonb column."""

import json
import math
import re
from typing import Any

from db.geometry.area import invalid_area, oversized_area

MAX_PROPERTY_BYTES = 100_000
MAX_PROPERTY_DEPTH = 32

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def check_properties(properties: dict[str, Any], owner: str) -> None:
    if not properties:
        return
    if fault := _fault(properties, depth=0):
        raise invalid_area(f"{owner} has properties that cannot be stored: they hold {fault}.")
    if len(as_json(properties).encode()) > MAX_PROPERTY_BYTES:
        raise oversized_area(f"{owner} has more than {MAX_PROPERTY_BYTES:,} bytes of properties.")


def _fault(value: object, depth: int) -> str | None:
    if depth > MAX_PROPERTY_DEPTH:
        return f"values nested more than {MAX_PROPERTY_DEPTH} deep"
    match value:
        case str():
            return "a NUL character or half of a surrogate pair" if UNSTORABLE.search(value) else None
        case None:
            return None
        case int():
            return "a number of more than 300 digits" if abs(value) >= 1e300 else None
        case float():
            return None if math.isfinite(value) else "NaN or an infinite number"
        case dict() if all(isinstance(key, str) for key in value):
            members = [*value, *value.values()]
        case list() | tuple():
            members = list(value)
        case _:
            return "a value that is not JSON"
    for member in members:
        if fault := _fault(member, depth + 1):
            return fault
    return None
