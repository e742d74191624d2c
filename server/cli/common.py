"""What the commands share. Standard output carries only their results."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import Progress

from db.accounts.users import User, ensure_user, require_named_user
from db.admin.opening import connect
from db.core.engine import Database
from server.settings import Settings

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
