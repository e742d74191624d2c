import pytest_asyncio

from db import Database
from tests.support.scene import new_scene


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_database(new_database):
    """For many small tests, which keep apart by having their own projects and users."""
    with new_database() as url:
        database = Database(url)
        yield database
        await database.close()


@pytest_asyncio.fixture(loop_scope="module")
async def scene(shared_database):
    return await new_scene(shared_database)
