"""Waiting for what a worker does."""

from tests.support.plugin import notes
from tests.support.servers import eventually


async def noted(database, count):
    async def enough():
        return len(found := await notes(database)) >= count and found

    return await eventually(enough)
