import asyncio

import pytest

from db import ensure_user
from db.access.rights import Role, get_rights
from tests.support.servers import mapledger
from tests.support.world import new_project


@pytest.mark.slow
async def test_the_commands_set_up_a_team_and_a_mistyped_name_changes_nothing(database):
    project = await new_project(database, private=True)
    ann, bob = [await ensure_user(database, name) for name in ("ann", "bob")]

    async def run(*arguments, status=0):
        done = await asyncio.to_thread(mapledger, *arguments, database_url=database.url)
        assert done.returncode == status, done.stderr
        return done.stdout or done.stderr

    assert await run("organisation", "create", "Red Cross") == "red-cross\n"
    await run("team", "create", "red-cross", "Checkers")
    assert "no user called bobby" in await run("team", "add", "red-cross", "Checkers", "bob", "bobby", status=1)
    await run("team", "add", "red-cross", "checkers", "ann")
    await run("team", "role", "red-cross", "Checkers", project, "--role", "checker")
    assert await run("team", "members", "red-cross", "Checkers") == "ann\tmember\n"
    assert (await get_rights(database, ann.id, [project]))[project].role is Role.CHECKER
    assert await get_rights(database, bob.id, [project]) == {}
