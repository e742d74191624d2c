"""`mapledger level`: users' levels, and those that projects ask for."""

from typing import Annotated

import typer

from db.accounts.levels import Level
from db.accounts.users import User, require_named_user
from db.core.engine import Database
from db.moderation.levels import set_level
from db.projects.edit import update_project
from db.projects.settings import ProjectSettings
from server.cli.common import Demo, as_admin

commands = typer.Typer(help="Work with levels.", no_args_is_help=True)

UserName = Annotated[str, typer.Argument(metavar="USER", help="The name under which they sign in.")]


@commands.command("show")
def show(user: UserName, demo: Demo = False) -> None:
    """Print a user's level."""

    async def work(db: Database, _: User) -> None:
        print((await require_named_user(db, user)).level)

    as_admin(demo, work)


@commands.command("set")
def hold(user: UserName, level: Annotated[Level, typer.Argument(case_sensitive=False)], demo: Demo = False) -> None:
    """Give a user a level that holds until it is cleared."""
    _set(user, level, demo)


@commands.command("clear")
def clear(user: UserName, demo: Demo = False) -> None:
    """Return a user to the level that they have earned, and print it."""
    _set(user, None, demo)


@commands.command("require")
def require(
    project: Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="Its number.")],
    to_map: Annotated[Level | None, typer.Option("--map", case_sensitive=False)] = None,
    to_check: Annotated[Level | None, typer.Option("--check", case_sensitive=False)] = None,
    demo: Demo = False,
) -> None:
    """Set the least level to map, or to check, in a project."""
    settings: ProjectSettings = {}
    if to_map:
        settings["map_level"] = to_map
    if to_check:
        settings["check_level"] = to_check
    if not settings:
        raise typer.BadParameter("Give --map, --check or both.")
    as_admin(demo, lambda db, admin: update_project(db, admin, project, settings))


def _set(user: str, level: Level | None, demo: bool) -> None:
    async def work(db: Database, admin: User) -> None:
        print((await set_level(db, admin, (await require_named_user(db, user)).id, level)).level)

    as_admin(demo, work)
