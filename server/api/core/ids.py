"""Opaque ids and cursors: a kind and some whole numbers."""

import base64
import re
from collections.abc import Sequence
from typing import Any, ClassVar

import strawberry

from db.core.errors import ErrorCode, Refusal
from db.core.paging import Key
from db.core.task_ids import task_id
from db.core.words import say
from server.api.core.declare import field

NODE_TYPES: dict[str, Any] = {}
"""Each class that implements Node, by its `id_kind`."""

_FORM = re.compile(rb"([A-Za-z]+)((?::-?[0-9]{1,19}){1,4})")


def encode(kind: str, *numbers: int) -> strawberry.ID:
    text = ":".join((kind, *map(str, numbers)))
    return strawberry.ID(base64.urlsafe_b64encode(text.encode()).decode().rstrip("="))


def decode(value: str) -> tuple[str, Key] | None:
    try:
        match = _FORM.fullmatch(base64.urlsafe_b64decode(value + "=="))
    except ValueError:
        return None
    if match is None:
        return None
    numbers = tuple(map(int, match[2][1:].split(b":")))
    return (match[1].decode(), numbers) if all(abs(number) < 2**63 for number in numbers) else None


def number_of(value: str, kind: str, field: str, bits: int = 31) -> int:
    """The row that an id of this kind names."""
    match decode(value):
        case (found, (number,)) if found == kind and 0 < number < 2**bits:
            return number
    raise Refusal(ErrorCode.INVALID_INPUT, say("wrong_kind_of_id", "This is not the id of a {kind}.", kind=kind), field)


def numbers_of(values: Sequence[str], kind: str, field: str) -> list[int]:
    return [number_of(value, kind, field) for value in values]


def row_id(value: str, entity: str) -> int:
    """The `id` in the entity's table, given as that or as an id of this API."""
    if value.isdecimal() and len(value) < 20:
        return int(value)
    match entity, decode(value):
        case "task", ("Task", (project, number)):
            return task_id(project, number)
    return number_of(value, entity.capitalize(), "record_id")


@strawberry.interface(
    description="`id` is opaque and global, for client caches. People and mutations use project and task numbers."
)
class Node:
    id_kind: ClassVar[str]

    def __init_subclass__(cls, *, id_kind: str) -> None:
        """Clients keep ids, so a type keeps its `id_kind` for good, whatever its class is called."""
        cls.id_kind = id_kind
        NODE_TYPES[id_kind] = cls

    @field
    def id(self) -> strawberry.ID:
        """Opaque, and unique across all types."""
        return encode(self.id_kind, *self.identity())

    def identity(self) -> Key:
        raise NotImplementedError
