"""Subscribing to the changes of project 1, and seeing how far the server has got with its watchers."""

import asyncio
from types import SimpleNamespace

from server.transport import streams
from tests.support.servers import eventually

CHANGES = """subscription ($after: Int, $tasks: [Int!]) { taskChanges(project: 1, after: $after, tasks: $tasks) {
    position actions { position taskNumber state } } }"""


async def actions_through(opened, last):
    actions = []
    while not actions or actions[-1]["position"] < last:
        actions += (await opened.data())["taskChanges"]["actions"]
    return actions


async def watchers(site, count):
    async def all_there():
        audience = site.services.hub._audiences.get(1)
        return sum(len(feed.watchers) for feed in (audience.feeds if audience else ())) == count

    await eventually(all_there)


async def no_watchers(site):
    """In any project."""

    async def all_gone():
        return not site.services.hub._audiences

    await eventually(all_gone)


def held_frames(monkeypatch):
    """Frames stop before their resolvers run, until `go_on` is set."""
    held, execute = SimpleNamespace(begun=asyncio.Event(), go_on=asyncio.Event(), waiting=0), streams.execute

    async def after_waiting(executor):
        held.begun.set()
        held.waiting += 1
        try:
            await held.go_on.wait()
        finally:
            held.waiting -= 1
        return await execute(executor)

    monkeypatch.setattr(streams, "execute", after_waiting)
    return held


def waits_for_news(site):
    """Whether some watcher, in any project, has been sent all that there is."""
    feeds = [feed for audience in site.services.hub._audiences.values() for feed in audience.feeds]
    return any(not moved.done() for feed in feeds for moved in feed._waiting)
