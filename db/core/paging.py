"""Paging by key: a page starts after the last row of the one before, never at an offset."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from sqlalchemy import (
    ARRAY,
    BigInteger,
    ColumnElement,
    FromClause,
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

from db.core.engine import AnyRow, Runner, Statement, hidden_array
from db.core.errors import ErrorCode, Refusal
from db.core.prepared import Compiled, Query, Shapes
from db.core.words import say

MAX_PAGE = 1_000
PARENT = literal_column("parent.id", BigInteger)


def each_parent(ids: Iterable[int] | ColumnElement[Any]) -> FromClause:
    """What PARENT stands for."""
    return func.unnest(hidden_array(ids)).table_valued("id").render_derived("parent")


def total_by_groups(
    query: Select[*tuple[Any, ...]],
    columns: Sequence[ColumnElement[Any]],
    allowed: Callable[[FromClause], ColumnElement[bool]],
) -> ColumnElement[int]:
    """The number of allowed rows. `allowed` reads only these columns, so it is asked for each group, not each row."""
    groups = query.with_only_columns(*columns, func.count().label("rows")).group_by(*columns).subquery()
    total = cast(func.coalesce(func.sum(groups.c.rows), 0), BigInteger)
    return select(total).where(allowed(groups)).scalar_subquery()


_SIZES = (32, 128, MAX_PAGE + 1)
_MOST = select(cast(bindparam("most"), Integer)).scalar_subquery()
_PARENTS = each_parent(bindparam("parents", type_=ARRAY(BigInteger)))

T = TypeVar("T", covariant=True)
P = ParamSpec("P")
Key: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    keys: Sequence[Key]
    has_more: bool
    total: int | None
    """The number of rows on all pages, if that came at no cost."""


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
    total: ColumnElement[int] | None = None
    """The number of a parent's rows, if there is a quicker way to it than counting them."""
    highest_key_is_total: bool = False
    """For a list that runs from its last number down to 1, with no gaps."""

    async def pages(self, db: Runner, parents: Sequence[int], first: int, after: Key | None) -> dict[int, Page[T]]:
        return await Pager(self).pages(db, parents, first, after)

    async def first(self, db: Runner, most: int, parent: int = 0) -> Sequence[T]:
        return (await self.pages(db, [parent], most, None))[parent].items

    def count(self) -> ColumnElement[int]:
        if self.total is not None:
            return self.total
        counting = self.query.with_only_columns(func.count(), maintain_column_froms=True)
        return sum((counting.where(each).scalar_subquery() for each in self.alternatives), cast(0, BigInteger))

    def counting(self) -> Query:
        return select(PARENT, self.count()).select_from(_PARENTS)

    def paging(self, from_start: bool, size: int) -> Query:
        """For pages of up to `size` rows. The planner is not told the exact size, so it keeps one plan for all."""
        keys = [key.label(f"key_{index}") for index, key in enumerate(self.order)]
        query = self.query.add_columns(*keys)
        if not from_start:
            key = tuple_(*self.order)
            bound = tuple_(*(bindparam(f"after_{n}", type_=BigInteger) for n in range(len(keys))))
            query = query.where(key < bound if self.descending else key > bound)
        query = query.order_by(*self._sorted(self.order)).limit(literal_column(str(size)))
        parts = (query.where(each).subquery() for each in self.alternatives or [false()])
        page = union_all(*(self._in_order(select(part), part).limit(_MOST) for part in parts)).lateral("page")
        return self._in_order(select(page, PARENT).select_from(_PARENTS.join(page, true())), page)

    def _in_order(self, query: Select[*tuple[Any, ...]], source: FromClause) -> Select[*tuple[Any, ...]]:
        return query.order_by(*self._sorted([source.c[f"key_{index}"] for index in range(len(self.order))]))

    def _sorted(self, keys: Sequence[ColumnElement[Any]]) -> list[ColumnElement[Any]]:
        return [key.desc() if self.descending else key for key in keys]


class Pager(Generic[T]):
    """Runs a listing. One that serves many calls comes with its statements so far, and its placeholders' values."""

    def __init__(
        self,
        listing: Listing[T],
        compiled: dict[Hashable, Compiled] | None = None,
        values: Mapping[str, Any] | None = None,
    ) -> None:
        self._listing, self._compiled, self._values = listing, compiled, values or {}

    async def pages(self, db: Runner, parents: Sequence[int], first: int, after: Key | None) -> dict[int, Page[T]]:
        self._check(first, after)
        statement = self._statement(self._listing.paging, after is None, next(n for n in _SIZES if n > first))
        bounds = {f"after_{index}": part for index, part in enumerate(after or ())}
        rows = defaultdict(list)
        for row in await db.rows(statement, parents=list(parents), most=first + 1, **bounds):
            rows[row[-1]].append(row)
        return {parent: self._page(rows[parent], first, after) for parent in parents}

    async def counts(self, db: Runner, parents: Sequence[int]) -> dict[int, int]:
        rows = await db.rows(self._statement(self._listing.counting), parents=list(parents))
        return {parent: count for parent, count in rows}

    def _statement(self, build: Callable[..., Query], *shape: Hashable) -> Statement:
        if self._compiled is None:
            return build(*shape)
        if (compiled := self._compiled.get(shape)) is None:
            compiled = self._compiled[shape] = Compiled(build(*shape))
        return compiled, self._values

    def _page(self, rows: Sequence[AnyRow], first: int, after: Key | None) -> Page[T]:
        build, keys_from = self._listing.build, -1 - len(self._listing.order)
        keys = [tuple(row[keys_from:-1]) for row in rows[:first]]
        total = keys[0][0] if self._listing.highest_key_is_total and keys and after is None else None
        return Page([build(row) for row in rows[:first]], keys, len(rows) > first, total)

    def _check(self, first: int, after: Key | None) -> None:
        if first < 0:
            raise Refusal(ErrorCode.INVALID_INPUT, say("page_size_negative", "`first` cannot be negative."), "first")
        if first > MAX_PAGE:
            raise page_too_large()
        if after is not None and len(after) != len(self._listing.order):
            raise foreign_cursor()


def page_too_large() -> Refusal:
    cause = say("page_too_large", "A page holds at most {most:,} items.", most=MAX_PAGE)
    return Refusal(ErrorCode.TOO_LARGE, cause, "first")


def foreign_cursor() -> Refusal:
    return Refusal(ErrorCode.INVALID_INPUT, say("foreign_cursor", "The cursor does not belong to this list."), "after")


class PagedList(Generic[P, T]):
    """A function that makes a Listing, and the word by which a cursor is known to belong to it.

    See Shapes for what the function may do with its arguments.
    """

    def __init__(self, cursor_kind: str, make: Callable[P, Listing[T]]) -> None:
        self.cursor_kind, self._make = cursor_kind, make

        @functools.wraps(make)
        def with_statements(*args: P.args, **kwargs: P.kwargs) -> tuple[Listing[T], dict[Hashable, Compiled]]:
            return make(*args, **kwargs), {}

        self._shapes = Shapes(with_statements)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Listing[T]:
        return self._make(*args, **kwargs)

    def pager(self, *args: P.args, **kwargs: P.kwargs) -> Pager[T]:
        if found := self._shapes(*args, **kwargs):
            return Pager(*found[0], found[1])
        return Pager(self._make(*args, **kwargs))


def cursor_kind(word: str) -> Callable[[Callable[P, Listing[T]]], PagedList[P, T]]:
    """Clients keep cursors, so a list keeps its word for good, whatever its function is called."""
    return lambda make: PagedList(word, make)
