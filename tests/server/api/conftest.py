import pytest

from tests.support.first_project import member
from tests.support.world import new_project


@pytest.fixture
async def people(site):
    await new_project(site.database)
    return await site.client("admin"), await member(site, "ann", "MAPPER"), await member(site, "bob", "CHECKER")
