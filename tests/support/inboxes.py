"""What the people of a scene were told."""

from db.notifications.notifications import list_notifications
from tests.support.world import run_jobs

FEEDBACK = "notify_verifications_and_comments"


async def inbox(scene, name):
    """Oldest first."""
    return (await list_notifications(scene.users[name].id, scene.project, False).first(scene.database, 1000))[::-1]


async def told(scene, module=FEEDBACK):
    """After a run, everyone's notifications in words, with short names."""
    await run_jobs(scene.database, module)
    tag = scene.users["ann"].name.removeprefix("ann")
    inboxes = {name: await inbox(scene, name) for name in scene.users}
    return {name: [f"{n.kind} {n.text.replace(tag, '')}" for n in each] for name, each in inboxes.items() if each}
