"""`mapledger licence`: the terms of restricted imagery. Users accept them themselves, through the API."""

from typing import Annotated

import typer

from db.accounts.users import User
from db.core.engine import Database
from db.licences import licences
from db.licences.licences import LicenceSettings
from db.projects.edit import update_project
from server.cli.common import Demo, as_admin, every

commands = typer.Typer(help="Work with the licences of imagery.", no_args_is_help=True)

_MOST = 2**31 - 1
Number = Annotated[int, typer.Argument(metavar="LICENCE", min=1, max=_MOST, help="Its number.")]
Project = Annotated[int, typer.Argument(min=1, max=_MOST, help="Its number.")]


@commands.command("create")
def create(name: str, text: Annotated[str, typer.Argument(help="The terms, in Markdown.")], demo: Demo = False) -> None:
    """Create a licence, and print its number."""

    async def work(db: Database, admin: User) -> None:
        print((await licences.create_licence(db, admin, name, text)).id)

    as_admin(demo, work)


@commands.command("list")
def list_licences(demo: Demo = False) -> None:
    """Print each licence's number and name."""

    async def work(db: Database, _: User) -> None:
        async for licence in every(db, licences.list_licences()):
            print(licence.id, licence.name, sep="\t")

    as_admin(demo, work)


@commands.command("update")
def update(licence: Number, name: str | None = None, text: str | None = None, demo: Demo = False) -> None:
    """Rename a licence, or give it a new text, which everyone has to accept again."""
    settings: LicenceSettings = {}
    if name is not None:
        settings["name"] = name
    if text is not None:
        settings["text"] = text

    async def work(db: Database, admin: User) -> None:
        await licences.update_licence(db, admin, licence, settings)

    as_admin(demo, work)


@commands.command("delete")
def delete(licence: Number, demo: Demo = False) -> None:
    """Delete a licence that no project has."""
    as_admin(demo, lambda db, admin: licences.delete_licence(db, admin, licence))


@commands.command("require")
def require(project: Project, licence: Number, demo: Demo = False) -> None:
    """Put a project's imagery under a licence."""
    as_admin(demo, lambda db, admin: update_project(db, admin, project, {"licence_id": licence}))


@commands.command("lift")
def lift(project: Project, demo: Demo = False) -> None:
    """Take the licence off a project. Everyone who sees the project then sees its imagery."""
    as_admin(demo, lambda db, admin: update_project(db, admin, project, {"licence_id": None}))
