"""Strawberry's decorators, taking each description from the docstring."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast, dataclass_transform

import strawberry

T = TypeVar("T")


def _description(source: object) -> str:
    return " ".join(inspect.cleandoc(source.__doc__ or "").split())


def doc(description: str, **options: Any) -> Any:
    """A field that holds a plain value."""
    return strawberry.field(description=description, **options)


@dataclass_transform(kw_only_default=True, field_specifiers=(doc,))
def object_type(cls: type[T]) -> type[T]:
    return strawberry.type(cls, description=_description(cls))


@dataclass_transform(kw_only_default=True, field_specifiers=(doc,))
def input_type(cls: type[T]) -> type[T]:
    return strawberry.input(cls, description=_description(cls))


def field(resolver: Callable[..., Any]) -> Any:
    return strawberry.field(resolver, description=_description(resolver))


def priced(*, cost: int = 1, items: int = 1) -> Callable[[Callable[..., Any]], Any]:
    """A field that is worth `cost` plain ones, or a list that is taken to hold `items` objects."""
    return lambda resolver: strawberry.field(
        resolver, description=_description(resolver), metadata={"cost": cost, "items": items}
    )


def subscription(resolver: Callable[..., Any]) -> Any:
    return strawberry.subscription(resolver, description=_description(resolver))


def copied(cls: type[T], source: object, **others: object) -> T:
    """An object whose plain fields, but for `others`, are the attributes of `source` with the same names."""
    return cls(
        **others, **{name: getattr(source, name) for name in _plain_fields(cast(Any, cls)) if name not in others}
    )


@functools.cache
def _plain_fields(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if field.init]


def optional(description: str) -> Any:
    """An input field for which being left out differs from null."""
    return doc(description, default=strawberry.UNSET)


def given(changes: object) -> dict[str, Any]:
    return {name: value for name, value in vars(changes).items() if value is not strawberry.UNSET}
