import asyncio

from sqlalchemy import text
from typer.testing import CliRunner

from db.accounts.users import ensure_user
from server.cli import app
from tests.support.world import new_project


async def test_the_commands_set_levels_and_licences(database):
    await new_project(database)
    await ensure_user(database, "Ann")

    async def run(line):
        environment = {"MAPLEDGER_DATABASE_URL": database.url}
        return await asyncio.to_thread(CliRunner().invoke, app, line, env=environment)

    for line, printed in [
        ("level set Ann advanced", "ADVANCED\n"),
        ("level show Ann", "ADVANCED\n"),
        ("level clear Ann", "BEGINNER\n"),
        ("level require 1 --check intermediate", ""),
        ("licence create Terms 'For tracing only'", "1\n"),
        ("licence update 1 --name Renamed", ""),
        ("licence list", "1\tRenamed\n"),
        ("licence require 1 1", ""),
    ]:
        result = await run(line)
        assert (result.exception, result.stdout) == (None, printed)
    stored = await database.one(text("SELECT map_level, check_level, licence_id FROM projects"))
    assert tuple(stored) == ("BEGINNER", "INTERMEDIATE", 1)
    assert "still has this licence" in str((await run("licence delete 1")).exception)
    assert [(await run(line)).exception for line in ("licence lift 1", "licence delete 1")] == [None, None]
