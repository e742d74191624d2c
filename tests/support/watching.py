"""Subscribing to the changes of project 1, and seeing how far the server has got with its watchers."""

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


async def no_watchers(site):
    """In any project."""

    async def all_gone():
        return not site.services.hub._feeds

    await eventually(all_gone)


def waits_for_news(site):
    """Whether some watcher, in any project, has been sent all that there is."""
    return any(not moved.done() for feed in site.services.hub._feeds.values() for moved in feed._waiting)
