import asyncio
from contextlib import asynccontextmanager

import pytest

from db.core.signals import listen
from jobs import load
from jobs.registry import Registry
from jobs.runner import Jobs
from jobs.settings import JobSettings
from tests.support import plugin


@pytest.fixture
async def new_jobs(database, monkeypatch):
    """Makes a runner that knows only the test jobs, on a calm machine."""
    await database.run(plugin.NOTES)
    monkeypatch.setattr(load, "machine_load", lambda: 0)

    def make(*more, **settings):
        registry = Registry()
        registry.add([*plugin.JOBS, *more])
        return Jobs(database, JobSettings(**settings), registry)

    return make


@pytest.fixture
def working(database):
    @asynccontextmanager
    async def run(*runners):
        tasks = [asyncio.create_task(jobs.work()) for jobs in runners]
        tasks.append(asyncio.create_task(listen(database.url, *(jobs.receive for jobs in runners))))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    return run
