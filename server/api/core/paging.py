"""Connections: pages by key, with a total that is counted only when it is asked for."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

import strawberry

from db.core.engine import Runner
from db.core.paging import Key, Page, PagedList, foreign_cursor
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import doc, field, object_type, priced

T = TypeVar("T")
Record = TypeVar("Record")

# A statement's rows become records without a break.
_ROWS_PER_STATEMENT = 5_000


@object_type
class PageInfo:
    """Where a page starts and ends."""

    has_previous_page: bool = doc("Whether the page was asked for with `after`. Lists are paged forwards only.")
    start_cursor: str | None = doc("The cursor of the first item. Null on an empty page.")
    has_next_page: bool = doc("Whether more items follow.")
    end_cursor: str | None = doc("Pass it as `after` for the next page. Null on an empty page.")


@object_type
class Edge(Generic[T]):
    """An item with its cursor."""

    cursor: str = doc("Pass it as `after` for the items that follow this one.")
    node: T = doc("The item.")


@object_type
class Connection(Generic[T]):
    """One page of a list."""

    present: strawberry.Private[Callable[[Any], Any]]
    page: strawberry.Private[Page[Any]]
    kind: strawberry.Private[str]
    continues: strawberry.Private[bool]
    count: strawberry.Private[Callable[[], Awaitable[int]]]

    @field
    def nodes(self) -> list[T]:
        """The page's items."""
        return list(map(self.present, self.page.items))

    @field
    def edges(self) -> list[Edge[T]]:
        """The page's items, each with its cursor."""
        pairs = zip(self.page.keys, self.page.items, strict=True)
        return [Edge(cursor=ids.encode(self.kind, *key), node=self.present(item)) for key, item in pairs]

    @field
    def page_info(self) -> PageInfo:
        """Where the page starts and ends."""
        keys = self.page.keys
        return PageInfo(
            has_previous_page=self.continues,
            start_cursor=ids.encode(self.kind, *keys[0]) if keys else None,
            has_next_page=self.page.has_more,
            end_cursor=ids.encode(self.kind, *keys[-1]) if keys else None,
        )

    @priced(cost=20)
    async def total_count(self) -> int:
        """The number of items on all pages."""
        return await self.count() if self.page.total is None else self.page.total


async def connection(
    info: Info,
    present: Callable[[Record], T],
    first: int,
    after: str | None,
    listing: PagedList[..., Record],
    *arguments: object,
    parent: int = 0,
) -> Connection[T]:
    """A page of `listing(*arguments)`. The same list under many parents costs one statement."""
    kind = listing.cursor_kind
    request = (listing, tuple(tuple(value) if isinstance(value, list) else value for value in arguments))
    parents = max(1, _ROWS_PER_STATEMENT // max(1, first))
    page = await info.context.get(_pages, parent, request, first, _key(after, kind), most_keys=parents)
    return Connection(
        present=present,
        page=page,
        kind=kind,
        continues=after is not None,
        count=lambda: info.context.get(_counts, parent, request),
    )


def empty_connection() -> Connection[Any]:
    """For a list of which the viewer may see nothing."""

    async def none() -> int:
        return 0

    return Connection(present=lambda item: item, page=Page([], [], False, 0), kind="", continues=False, count=none)


_Request = tuple[PagedList[..., Any], tuple[object, ...]]


async def _pages(
    db: Runner, request: _Request, first: int, after: Key | None, parents: Sequence[int]
) -> dict[int, Page[Any]]:
    return await request[0].pager(*request[1]).pages(db, parents, first, after)


async def _counts(db: Runner, request: _Request, parents: Sequence[int]) -> dict[int, int]:
    return await request[0].pager(*request[1]).counts(db, parents)


def _key(cursor: str | None, kind: str) -> Key | None:
    if cursor is None:
        return None
    decoded = ids.decode(cursor)
    if decoded is None or decoded[0] != kind:
        raise foreign_cursor()
    return decoded[1]
