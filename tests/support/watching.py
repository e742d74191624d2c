"""Subscribing to the changes of project 1."""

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
        feed = site.services.hub._feeds.get(1)
        return len(feed.watchers if feed else ()) == count

    await eventually(all_there)
