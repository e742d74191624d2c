from sqlalchemy import func, select, update

from db.admin.verify import verify
from db.notifications import pruning
from db.notifications.mentions import tell_of_posts
from db.notifications.notifications import Notice, NotificationKind, notify
from db.notifications.tables import notifications
from jobs.modules import housekeeping
from jobs.settings import JobSettings
from tests.support.talking import new_topic
from tests.support.world import new_project

LONG_AGO = func.now() - pruning.KEPT_FOR * 1.01


async def unread(client):
    viewer = (await client("{ viewer { synoptic { rows { newNotifications } } } }"))["viewer"]
    return [row["newNotifications"] for row in viewer["synoptic"]["rows"]]


async def test_old_notifications_go_once_they_are_read_or_withdrawn(site, monkeypatch):
    monkeypatch.setattr(pruning, "PRUNED_AT_ONCE", 3)
    database, ann = site.database, await site.client("ann")
    cases = {
        "old and read": {"at": LONG_AGO, "read": True},
        "old and unread": {"at": LONG_AGO},
        "old and withdrawn": {"at": LONG_AGO, "withdrawn": True},
        "recent and read": {"at": func.now() - pruning.KEPT_FOR * 0.99, "read": True},
    }
    for project in (1, 2):
        await new_project(database)
        await ann.do(f"mapTask(project: {project}, task: 1)")
        await ann.do(f"releaseTask(project: {project}, task: 1)")
        async with database.transaction() as transaction:
            notices = [Notice(ann.user.id, NotificationKind.JOIN_ANSWER, case, "join_accepted", {}) for case in cases]
            assert await notify(transaction, project, notices) == 4
    for case, values in cases.items():
        await database.run(update(notifications).filter_by(source=case).values(values))
    assert await unread(ann) == [1, 1]

    assert await housekeeping.run(database, JobSettings()) == 4
    left = await database.values(select(notifications.c.source).order_by(notifications.c.id))
    assert left == ["old and unread", "recent and read"] * 2
    assert await unread(ann) == [1, 1] and await verify(database) == []


async def test_editing_an_old_post_tells_nobody_again(site):
    database, admin = site.database, await site.client("admin")
    await new_project(database)
    for name in ("ann", "bob"):
        await (await site.client(name)).do("mapRandom(project: 1)")
    _, topic = await new_topic(admin)
    post = (await admin.do(f'createPost(topic: "{topic}", body: "Ask @ann")', "post { id }"))["post"]["id"]
    assert await tell_of_posts(database) == 1
    await database.run(update(notifications).values(at=LONG_AGO, read=True))
    await housekeeping.run(database, JobSettings())
    await admin.do(f'editPost(post: "{post}", body: "Ask @ann or @bob")')
    assert await tell_of_posts(database) == 1
