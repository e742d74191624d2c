"""Moving projects in from a Tasking Manager."""

import sys
from contextlib import aclosing
from typing import Annotated

import typer

from db.accounts.users import User
from db.core.engine import Database
from db.core.errors import DatabaseUnavailable, Refusal
from server.cli.common import Demo, acting_user, progress_bars, with_database
from server.cli.project import Creator
from server.settings import load_settings

_LINE_EVERY = 100


def import_tm(
    api_url: Annotated[str, typer.Argument(help="Such as https://tasks.example.org/api/v2")],
    project_ids: Annotated[list[int], typer.Argument(min=1, max=2**31 - 1, help="The projects' numbers there.")],
    token: Annotated[
        str | None, typer.Option(envvar="MAPLEDGER_TM_TOKEN", help="An API key, for private projects and drafts.")
    ] = None,
    creator: Creator = None,
    demo: Demo = False,
) -> None:
    """Import projects with their history from a Tasking Manager, and print their new numbers."""
    # Imported here, so that the other commands start without them.
    from server.importing.moving import Arrival, import_project
    from server.importing.replies import ImportFailure
    from server.importing.source import Limits, Source

    source = Source(api_url, token, Limits())

    async def import_one(db: Database, user: User, number: int) -> Arrival:
        with progress_bars() as bars:
            bar = bars.add_task(f"Project {number}", total=None)

            def show(done: int, total: int) -> None:
                bars.update(bar, completed=done, total=total)
                if bars.disable and (done % _LINE_EVERY == 0 or done == total):
                    _tell(number, f"Read {done:,} of {total:,} tasks.")

            return await import_project(db, user, source, number, show)

    async def import_all(db: Database) -> list[int]:
        user = await acting_user(db, creator)
        failed = []
        async with aclosing(source):
            for number in project_ids:
                try:
                    arrival = await import_one(db, user, number)
                except (ImportFailure, Refusal, DatabaseUnavailable) as error:
                    _tell(number, str(error))
                    failed.append(number)
                    continue
                for note in arrival.notes:
                    _tell(number, note)
                _tell(number, f"Its number here is {arrival.project}.")
                print(arrival.project, flush=True)
        return failed

    if failed := with_database(load_settings(demo=demo), import_all):
        sys.exit(f"Not imported: {' '.join(map(str, failed))}")


def _tell(number: int, message: str) -> None:
    print(f"Project {number}: {message}", file=sys.stderr)
