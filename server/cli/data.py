"""Commands that work on the database, with or without a running server."""

from typing import Annotated

import typer

from db.accounts.sign_in import issue_sign_in_code, last_address
from db.accounts.tokens import issue_token
from db.accounts.users import ensure_user
from db.admin.damage import Damage
from db.admin.embedded import running_url
from db.admin.verify import all_projects, repair_project, verify_project
from db.core.derived import Difference
from db.core.engine import Database
from db.core.errors import SetupError
from server.cli.common import Demo, progress_bars, with_database
from server.settings import load_settings

db_commands = typer.Typer(help="Work with the database.", no_args_is_help=True)


Name = Annotated[str, typer.Argument(help="A local user, who is created if needed.")]
Admin = Annotated[bool, typer.Option("--admin", help="Make the user an admin.")]


def token(name: Name, admin: Admin = False, demo: Demo = False) -> None:
    """Print a new token for a local user."""

    async def issue(db: Database) -> str:
        return await issue_token(db, await ensure_user(db, name, admin=admin), "Issued on the command line")

    print(with_database(load_settings(demo=demo), issue))


def link(name: Name, admin: Admin = False, demo: Demo = False) -> None:
    """Print a link that signs a browser in as a local user, once."""
    settings = load_settings(demo=demo)

    async def issue(db: Database) -> str:
        if "public_url" not in settings.model_fields_set:
            settings.public_url = await last_address(db) or settings.public_url
        return settings.sign_in_link(await issue_sign_in_code(db, await ensure_user(db, name, admin=admin)))

    print(with_database(settings, issue))


@db_commands.command()
def url(demo: Demo = False) -> None:
    """Print a connection URL that psql accepts."""
    settings = load_settings(demo=demo)
    found = settings.database_url or running_url(settings.data_dir)
    if found is None:
        raise SetupError(f"The server is not running. Start it with `mapledger serve{' --demo' * demo}`.")
    print(found)


def verify(
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild what differs.")] = False,
    demo: Demo = False,
) -> None:
    """Check the log, and compare everything that is derived with it. Exits with 1 on damage or a difference."""

    async def check(db: Database) -> tuple[int, int]:
        projects, differing, damaged = await all_projects(db), 0, 0
        with progress_bars() as bars:
            for project in bars.track(projects, description="Verifying"):
                differences = await verify_project(db, project)
                _show(differences)
                if any(isinstance(difference, Damage) for difference in differences):
                    damaged += 1
                    continue
                if differences and repair:
                    await repair_project(db, project)
                    differences = await verify_project(db, project)
                    print(f"Project {project}: {'still differs' if differences else 'repaired'}.")
                differing += bool(differences)
        print(f"Projects checked: {len(projects):,}. Differing from the log: {differing:,}.")
        return differing, damaged

    differing, damaged = with_database(load_settings(demo=demo), check)
    if differing and not repair:
        print("`mapledger verify --repair` rebuilds what differs.")
    if damaged:
        print(f"Projects whose log is damaged: {damaged:,}. They cannot be repaired. Restore a backup.")
    if differing or damaged:
        raise typer.Exit(1)


def _show(differences: list[Difference]) -> None:
    for difference in differences:
        what = (
            "damaged places in the log" if isinstance(difference, Damage) else f"rows that differ in {difference.table}"
        )
        print(f"Project {difference.project}: {what}: {difference.count:,}")
        for example in difference.examples:
            print(f"  {example}")
