"""Paging by key: a page starts after the last row of the one before, never at an offset."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    Executable,
    Integer,
    Select,
    bindparam,
    cast,
    false,
    func,
    literal_column,
    select,
    true,
    tuple_,
    union_all,
)

from db.core.engine import AnyRow, Runner
from db.core.errors import ErrorCode, Refusal
from db.core.words import say

MAX_PAGE = 1_000
PARENT = literal_column("parent.id", BigInteger)
_PARENTS = func.unnest(bindparam("parents", type_=ARRAY(BigInteger))).table_valued("id").render_derived("parent")

T = TypeVar("T", covariant=True)
P = ParamSpec("P")
Key: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    keys: Sequence[Key]
    has_more: bool


@dataclass(frozen=True)
class Listing(Generic[T]):
    """A query that has not run yet. `order` is whole numbers that together tell its rows apart.

    The query may mention PARENT, such as the project whose tasks it lists. One statement serves all parents.
    """

    query: Select[*tuple[Any, ...]]
    order: Sequence[ColumnElement[Any]]
    build: Callable[[AnyRow], T]
    descending: bool = False
    alternatives: Sequence[ColumnElement[bool]] = (true(),)
    """Conditions of which a row meets one. Each is paged by itself, so that each can follow an index."""
    _statements: dict[bool, Executable] = field(default_factory=dict, init=False, compare=False)
    """Building a statement costs more than running it, so a listing that is used again keeps its own."""

    async def pages(self, db: Runner, parents: Sequence[int], first: int, after: Key | None) -> dict[int, Page[T]]:
        self._check(first, after)
        if (after is None) not in self._statements:
            self._statements[after is None] = self._paging(from_start=after is None)
        bounds = {f"after_{index}": part for index, part in enumerate(after or ())}
        rows = defaultdict(list)
        for row in await db.rows(self._statements[after is None], parents=list(parents), most=first + 1, **bounds):
            rows[row[-1]].append(row)
        return {parent: self._page(rows[parent], first) for parent in parents}

    async def first(self, db: Runner, most: int, parent: int = 0) -> Sequence[T]:
        return (await self.pages(db, [parent], most, None))[parent].items

    async def counts(self, db: Runner, parents: Sequence[int]) -> dict[int, int]:
        counting = self.query.with_only_columns(func.count(), maintain_column_froms=True)
        count = sum((counting.where(each).scalar_subquery() for each in self.alternatives), cast(0, BigInteger))
        return {
            parent: n for parent, n in await db.rows(select(PARENT, count).select_from(_PARENTS), parents=list(parents))
        }

    def _paging(self, *, from_start: bool) -> Select[*tuple[Any, ...]]:
        keys = [key.label(f"key_{index}") for index, key in enumerate(self.order)]
        query = self.query.add_columns(*keys)
        if not from_start:
            key, bound = (
                tuple_(*self.order),
                tuple_(*(bindparam(f"after_{n}", type_=BigInteger) for n in range(len(keys)))),
            )
            query = query.where(key < bound if self.descending else key > bound)
        query = query.order_by(*self._sorted(self.order)).limit(bindparam("most", type_=Integer))
        page = union_all(*(query.where(each) for each in self.alternatives or [false()])).lateral("page")
        statement = select(page, PARENT).select_from(_PARENTS.join(page, true()))
        return statement.order_by(*self._sorted([page.c[key.name] for key in keys]))

    def _page(self, rows: Sequence[AnyRow], first: int) -> Page[T]:
        keys = [tuple(row[-1 - len(self.order) : -1]) for row in rows[:first]]
        return Page([self.build(row) for row in rows[:first]], keys, len(rows) > first)

    def _sorted(self, keys: Sequence[ColumnElement[Any]]) -> list[ColumnElement[Any]]:
        return [key.desc() if self.descending else key for key in keys]

    def _check(self, first: int, after: Key | None) -> None:
        if first < 0:
            raise Refusal(ErrorCode.INVALID_INPUT, say("page_size_negative", "`first` cannot be negative."), "first")
        if first > MAX_PAGE:
            cause = say("page_too_large", "A page holds at most {most:,} items.", most=MAX_PAGE)
            raise Refusal(ErrorCode.TOO_LARGE, cause, "first")
        if after is not None and len(after) != len(self.order):
            cause = say("foreign_cursor", "The cursor does not belong to this list.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "after")


@dataclass(frozen=True, eq=False)
class PagedList(Generic[P, T]):
    """A function that makes a Listing, and the word by which a cursor is known to belong to it."""

    cursor_kind: str
    make: Callable[P, Listing[T]]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Listing[T]:
        return self.make(*args, **kwargs)


def cursor_kind(word: str) -> Callable[[Callable[P, Listing[T]]], PagedList[P, T]]:
    """Clients keep cursors, so a list keeps its word for good, whatever its function is called."""
    return lambda make: PagedList(word, make)
