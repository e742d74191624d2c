"""The `mapledger` command."""

import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from db.core.errors import DatabaseUnavailable, Refusal, SetupError
from server.cli import backups, campaigns, data, importing, jobs, levels, licences, organisations, project
from server.cli.serve import serve
from server.cli.translations import translate

app = typer.Typer(
    help="Coordinates many people mapping one large area.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(data.token)
app.command()(data.link)
app.command()(data.verify)
app.command()(importing.import_tm)
data.db_commands.command()(backups.backup)
data.db_commands.command()(backups.restore)
project.commands.command()(translate)
app.add_typer(project.commands, name="project")
app.add_typer(organisations.commands, name="organisation")
app.add_typer(organisations.team_commands, name="team")
app.add_typer(campaigns.commands, name="campaign")
app.add_typer(data.db_commands, name="db")
app.add_typer(jobs.commands, name="jobs")
app.add_typer(levels.commands, name="level")
app.add_typer(licences.commands, name="licence")


def _print_version(asked: bool) -> None:
    if asked:
        print(version("mapledger"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Leaving by an exception runs the clean-up that stops the embedded database.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except (SetupError, Refusal, DatabaseUnavailable) as error:
        sys.exit(str(error))
