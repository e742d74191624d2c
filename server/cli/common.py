"""What the commands share. Standard output carries only their results."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import Progress

from db.accounts.users import User, ensure_user, require_named_user
from db.admin.opening import connect
from db.core.engine import Database
from db.core.paging import MAX_PAGE, Key, Listing
from server.settings import Settings, load_settings

T = TypeVar("T")

DEFAULT_USER = "Command line"

Demo = Annotated[bool, typer.Option("--demo", help="Use the demo's data, which is kept apart from the real data.")]


async def acting_user(db: Database, name: str | None) -> User:
    return await (require_named_user(db, name) if name else ensure_user(db, DEFAULT_USER, admin=True))


def progress_bars() -> Progress:
    console = Console(stderr=True)
    return Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)


def with_database(settings: Settings, work: Callable[[Database], Awaitable[T]]) -> T:
    async def run() -> T:
        async with connect(settings) as db:
            return await work(db)

    return asyncio.run(run())


def as_admin(demo: bool, work: Callable[[Database, User], Awaitable[None]]) -> None:
    async def run(db: Database) -> None:
        await work(db, await acting_user(db, None))

    with_database(load_settings(demo=demo), run)


async def every(db: Database, listing: Listing[T], parent: int = 0) -> AsyncIterator[T]:
    after: Key | None = None
    while True:
        page = (await listing.pages(db, [parent], MAX_PAGE, after))[parent]
        for item in page.items:
            yield item
        if not page.has_more:
            return
        after = page.keys[-1]
