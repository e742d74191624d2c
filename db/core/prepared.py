"""Statements that are built and compiled once. Doing so for each call costs five times as much as running them."""

import functools
import inspect
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from psycopg import AsyncCursor, Column
from sqlalchemy import ARRAY, BigInteger, CompoundSelect, Integer, Select, TextClause, bindparam
from sqlalchemy.dialects.postgresql import psycopg
from sqlalchemy.types import TypeEngine

P = ParamSpec("P")
T = TypeVar("T", covariant=True)
Query: TypeAlias = Select[*tuple[Any, ...]] | CompoundSelect[*tuple[Any, ...]] | TextClause
_Coder: TypeAlias = Callable[[Any], Any]

_DIALECT = psycopg.dialect()  # type: ignore[no-untyped-call]
_MOST_SHAPES = 64


def array_text(numbers: Iterable[int]) -> str:
    """A long list as one value, which the driver passes on without looking at each item."""
    return f"{{{','.join(map(str, numbers))}}}"


class Compiled:
    """A query in the driver's form, with what SQLAlchemy would do to its parameters and its rows."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self._row: Any = None
        self._decoders: list[tuple[int, _Coder]] = []

    @functools.cached_property
    def _form(self) -> tuple[str, dict[str, Any], dict[str, _Coder]]:
        compiled = self.query.compile(dialect=_DIALECT)
        open_names = {name: None for name, bind in compiled.binds.items() if bind.required}
        state = compiled.construct_expanded_state(open_names)
        encoders = {name: _encoder(bind.type) for name, bind in compiled.binds.items()} | dict(state.processors)
        fixed = {
            name: encode(value) if (encode := encoders.get(name)) else value
            for name, value in state.parameters.items()
            if name not in open_names
        }
        return state.statement, fixed, {name: encode for name in open_names if (encode := encoders[name])}

    def for_driver(self, params: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        sql, fixed, encoders = self._form
        values = {**fixed, **params}
        for name, encode in encoders.items():
            values[name] = encode(values[name])
        return sql, values

    def rows(self, fetched: list[Any], cursor: AsyncCursor[Any]) -> list[Any]:
        if self._row is None:
            self._learn(cursor.description or ())
        if self._decoders:
            fetched = [list(row) for row in fetched]
            for index, decode in self._decoders:
                for row in fetched:
                    row[index] = decode(row[index])
        return list(map(self._row._make, fetched))

    def _learn(self, columns: Sequence[Column]) -> None:
        declared = () if isinstance(self.query, TextClause) else self.query.selected_columns
        for index, (column, found) in enumerate(zip(declared, columns, strict=False)):
            if decode := column.type.dialect_impl(_DIALECT).result_processor(_DIALECT, found.type_code):
                self._decoders.append((index, decode))
        self._row = namedtuple("_row", [column.name for column in columns], rename=True)  # type: ignore[misc]


def _encoder(kind: TypeEngine[Any]) -> _Coder | None:
    if isinstance(kind, ARRAY) and isinstance(kind.item_type, Integer):
        return array_text
    return kind.dialect_impl(_DIALECT).bind_processor(_DIALECT)


class Shapes(Generic[P, T]):
    """Calls a function once for each shape of its arguments, with placeholders where they are numbers.

    None, truth values and members of enums make the shape. The function may only pass an `int` or a `Sequence[int]`
    on to SQLAlchemy, and never look at it.
    """

    def __init__(self, make: Callable[P, T]) -> None:
        parameters = inspect.signature(make).parameters.values()
        self._make: Any = make
        self._parameters = [(each.name, each.default, each.annotation == Sequence[int]) for each in parameters]
        self._made = functools.lru_cache(_MOST_SHAPES)(self._with_placeholders)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> tuple[T, dict[str, Any]] | None:
        """What it made, and the placeholders' values. None if an argument is neither, as the text of a search."""
        shape: list[object] = []
        values = {}
        for index, (name, default, is_array) in enumerate(self._parameters):
            value: Any = args[index] if index < len(args) else kwargs.get(name, default)
            if is_array or type(value) is int:
                values[_placeholder(name)] = list(value) if is_array else value
                shape.append(int)
            elif _is_choice(value) or (type(value) is tuple and all(map(_is_choice, value))):
                shape.append(value)
            else:
                return None
        return self._made(*shape), values

    def _with_placeholders(self, *shape: object) -> T:
        made: T = self._make(
            *(
                bindparam(_placeholder(name), type_=ARRAY(BigInteger) if is_array else None) if part is int else part
                for part, (name, _, is_array) in zip(shape, self._parameters, strict=True)
            )
        )
        return made


def _placeholder(name: str) -> str:
    return f"given_{name}"


def _is_choice(value: object) -> bool:
    return value is None or isinstance(value, bool | Enum)


Prepared: TypeAlias = tuple[Compiled, Mapping[str, Any]]
"""A Runner takes it in place of a statement."""


def prepared_once(query: Query) -> Prepared:
    """For a query whose parameters are named in it."""
    return Compiled(query), {}


def prepared(make: Callable[P, Query]) -> Callable[P, Prepared | Query]:
    """For a function that builds a query. See Shapes for what it may do with its arguments."""

    @functools.wraps(make)
    def compiled(*args: P.args, **kwargs: P.kwargs) -> Compiled:
        return Compiled(make(*args, **kwargs))

    shapes = Shapes(compiled)
    return lambda *args, **kwargs: shapes(*args, **kwargs) or make(*args, **kwargs)
