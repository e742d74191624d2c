import asyncio
import json

import pytest
from sqlalchemy import text

from tests.support.created import COUNTS
from tests.support.servers import mapledger
from tests.support.world import ZOOM, grid_area, new_project


async def test_the_command_previews_and_creates(database, tmp_path):
    (path := tmp_path / "Area.GEOJSON").write_text(json.dumps(grid_area(3, 2)))

    def run(*options):
        return asyncio.to_thread(mapledger, "project", "create", path, *options, database_url=database.url)

    shown = await run("--preview", "--zoom", ZOOM)
    assert shown.stdout.startswith(f"Tasks: 6\nZoom: {ZOOM}\nArea: 1.98"), shown
    assert tuple(await database.one(COUNTS)) == (0, 0, 0)
    assert "no layer 'wards'" in (await run("--preview", "--layer", "wards")).stderr
    created = await run("--name", "Flood", "--zoom", ZOOM, "--private", "--draft", "--description", "Roads")
    assert created.stdout == "1\n" and "Reading the area" in created.stderr
    project = "SELECT p.name, description, private, status::text, u.name FROM projects p, users u"
    assert tuple(await database.one(text(project))) == ("Flood", "Roads", True, "DRAFT", "Command line")
    assert tuple(await database.one(COUNTS)) == (1, 6, 1)


@pytest.mark.slow
async def test_the_command_translates_and_deletes_only_when_told_to(database):
    await new_project(database)

    async def names_after(*options):
        await asyncio.to_thread(mapledger, "project", "translate", 1, "FR", *options, database_url=database.url)
        return await database.values(text("SELECT language || ' ' || name FROM project_translations"))

    assert await names_after("--name", "Crue") == await names_after() == ["fr Crue"]
    assert await names_after("--remove") == []
