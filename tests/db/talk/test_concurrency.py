"""The counts while many people work at once, and after damage."""

import asyncio
import random
from collections import Counter
from contextlib import suppress

import pytest
from sqlalchemy import func, select, text

import db
from db.access.rights import Role
from db.admin.verify import repair_project, verify
from db.core.locks import hold_counts
from db.core.paging import MAX_PAGE
from db.moderation.erasing import anonymise_user
from db.moderation.site_rights import block_user
from db.notifications.notifications import Notice, NotificationKind, list_notifications, mark_notifications, notify
from db.projects.members import add_member, remove_member
from db.synoptic.counts import mend_project
from db.synoptic.summary import get_summaries
from db.synoptic.tables import synoptic
from db.talk.forums import boards, posts, reading, tables
from db.talk.messages import folders, mailbox, sending
from tests.support.databases import blocked
from tests.support.world import new_project, new_users


class Scene:
    @classmethod
    async def new(cls, database, projects=1):
        self = cls()
        self.database, self.topics = database, {}
        self.projects = [await new_project(database, 1) for _ in range(projects)]
        self.project = self.projects[0]
        self.admin, self.users = await db.ensure_user(database, "admin"), await new_users(database, 4)
        for project in self.projects:
            for user in self.users:
                await add_member(database, self.admin, project, user.id, Role.MAPPER)
            forum = await boards.create_forum(database, self.admin, project, {"title": "Forum"})
            self.topics[project] = (await boards.create_topic(database, self.admin, forum.id, "Topic")).id
        return self

    async def post(self, author, project):
        return await posts.create_post(self.database, author, self.topics[project], "Text")

    async def announce(self, project):
        return await sending.send_message(self.database, self.admin, project, "Hello", "Text", to_all=True)

    async def tell(self, project, source, post=None):
        notices = [
            Notice(user.id, NotificationKind.MENTION, source, "mentioned_in_post", {}, post_id=post)
            for user in self.users
        ]
        async with self.database.transaction() as transaction:
            await notify(transaction, project, notices)

    async def counts(self, user):
        rows = (await get_summaries(self.database, [user.id]))[user.id]
        return {row.project: (row.new_messages, row.new_posts, row.new_notifications) for row in rows}

    async def listed(self, user, project):
        listings = (
            mailbox.list_messages(user.id, project, True),
            reading.list_posts(user.id, None, True),
            list_notifications(user.id, project, True),
        )
        return tuple([len(await each.first(self.database, MAX_PAGE, self.topics[project])) for each in listings])

    async def row_versions(self):
        return dict(await self.database.rows(text("SELECT user_id, xmin::text FROM synoptic")))


def crowd(scene):
    """What people do, each as a function of a user, a project and dice."""
    database, admin, written = scene.database, scene.admin, {project: [] for project in scene.projects}

    def a_post(project, dice):
        return dice.choice(written[project][-4:] or [0])

    async def inbox(user):
        return [message.id for message in await mailbox.list_messages(user.id, None, False).first(database, 3)]

    async def post(user, project, dice):
        written[project].append((await scene.post(user, project)).id)

    async def read(user, project, dice):
        await posts.mark_topic_read(database, user, scene.topics[project])

    async def moderate(user, project, dice):
        await posts.moderate_post(database, admin, a_post(project, dice), dice.random() < 0.6)

    async def delete(user, project, dice):
        await dice.choice([posts.delete_post, posts.delete_thread])(database, admin, a_post(project, dice))

    async def restrict(user, project, dice):
        settings = {"roles": dice.choice([None, [Role.MAPPER]]), "moderated": dice.random() < 0.3}
        await boards.update_board(database, admin, tables.topics, scene.topics[project], settings)

    async def send(user, project, dice):
        await scene.announce(project)

    async def mark(user, project, dice):
        await mailbox.mark_messages(database, user, await inbox(user), dice.random() < 0.7)

    async def file_and_delete(user, project, dice):
        folder = await folders.save_folder(database, user, str(dice.random()))
        await folders.move_messages(database, user, await inbox(user), folder.id)
        await folders.delete_folder(database, user, folder.id)

    async def change_role(user, project, dice):
        if dice.random() < 0.3:
            await remove_member(database, admin, project, user.id)
        await add_member(database, admin, project, user.id, dice.choice(list(Role)))

    async def tell(user, project, dice):
        await scene.tell(project, str(dice.random()), a_post(project, dice) or None)

    async def mark_told(user, project, dice):
        await mark_notifications(database, user, None, dice.random() < 0.5)

    async def look(user, project, dice):
        assert all(count >= 0 for counts in (await scene.counts(user)).values() for count in counts)

    async def mend(user, project, dice):
        await mend_project(database, project)

    rarer = [delete, restrict, mark, file_and_delete, change_role, tell, mark_told, mend]
    return [*[post] * 4, *[read, moderate, send, look] * 2, *rarer]


@pytest.mark.parametrize("pool_size", [2, 10])
async def test_counts_stay_exact_while_everyone_works_at_once(database_url, pool_size):
    database = db.Database(database_url, pool_size=pool_size)
    try:
        scene = await Scene.new(database, projects=2)
        moves, done = crowd(scene), Counter()

        async def work(dice):
            for move in dice.sample(moves, len(moves)):
                with suppress(db.Refusal):
                    await move(dice.choice(scene.users), dice.choice(scene.projects), dice)
                    done[move] += 1

        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(work(random.Random(n))) for n in range(6)]
            # Mending and refilling would otherwise hide a wrong count before the end.
            while not all(worker.done() for worker in workers):
                assert await verify(database) == []
        assert set(done) == set(moves)
        assert await verify(database) == []
        for user in scene.users:
            assert await scene.counts(user) == {
                project: await scene.listed(user, project) for project in scene.projects
            }
    finally:
        await database.close()


@pytest.mark.parametrize("deleting", [False, True])
async def test_filing_and_being_anonymised_do_not_deadlock(database, deleting):
    scene = await Scene.new(database)
    user, message = scene.users[0], await scene.announce(scene.project)
    folder = (await folders.save_folder(database, user, "Kept")).id
    await folders.move_messages(database, user, [message.id], folder)

    async def file():
        with suppress(db.Refusal):
            if deleting:
                await folders.delete_folder(database, user, folder)
            else:
                await folders.move_messages(database, user, [message.id], folder)

    async with asyncio.TaskGroup() as group, database.transaction() as transaction:
        await hold_counts(transaction, scene.projects)
        group.create_task(anonymise_user(database, user, user.id))
        await blocked(scene.database, 1)
        group.create_task(file())
        await blocked(scene.database, 2)
    assert await folders.get_folders(database, [user.id]) == {user.id: []}


async def test_damage_is_reported_and_mended(database):
    scene = await Scene.new(database)
    project, (ann, bob, *_) = scene.project, scene.users
    await scene.post(ann, project)
    await scene.post(bob, project)
    await scene.announce(project)
    await scene.tell(project, "once")
    assert [await mend_project(database, project) for _ in range(2)] == [5, 0]
    assert await database.value(select(func.count()).select_from(synoptic)) == 5
    # Nobody reads a blocked member's row, but it counts again once they are let back in.
    await block_user(database, scene.admin, bob.id, True)
    damages = [
        *(
            ("synoptic", f"UPDATE synoptic SET {column} = 7 WHERE user_id = {user.id}", f"{column} is 7, should be 1")
            for column, user in (("new_messages", ann), ("seen_posts", bob), ("new_notifications", ann))
        ),
        ("post_totals", "UPDATE post_totals SET posts = 7 WHERE audience = 'MAPPER'", "posts is 7, should be 2"),
        ("post_totals", "DELETE FROM post_totals WHERE audience = 'MAPPER'", "missing"),
    ]
    for repair in (mend_project, repair_project):
        for table, statement, words in damages:
            if not await database.run(text(statement)):
                assert repair is repair_project, "only a full repair drops rows"
                continue
            (difference,) = await verify(database)
            assert difference.table == table and words in difference.examples[0]
            await repair(database, project)
            assert await verify(database) == [], statement
            assert await scene.counts(ann) == {project: (1, 1, 1)}


async def test_a_post_changes_no_row_but_its_authors_and_an_edit_changes_none(database):
    scene = await Scene.new(database)
    author, reader = scene.users[:2]
    await mend_project(database, scene.project)
    before = await scene.row_versions()
    post = await scene.post(author, scene.project)
    assert {user for user, _ in (await scene.row_versions()).items() ^ before.items()} == {author.id}
    assert [await scene.counts(user) for user in (author, reader)] == [{scene.project: (0, n, 0)} for n in (0, 1)]
    await posts.mark_topic_read(database, reader, post.topic)
    before = await scene.row_versions()
    await posts.edit_post(database, author, post.id, "Better")
    assert await scene.row_versions() == before


async def test_a_row_for_a_former_role_is_right_when_that_role_returns(database):
    scene = await Scene.new(database)
    project, reader, topic = scene.project, scene.users[0], scene.topics[scene.project]
    await boards.update_board(database, scene.admin, tables.topics, topic, {"roles": [Role.CHECKER]})
    await scene.post(scene.admin, project)
    assert await scene.counts(reader) == {project: (0, 0, 0)}
    await add_member(database, scene.admin, project, reader.id, Role.CHECKER)
    await posts.mark_topic_read(database, reader, topic)
    await add_member(database, scene.admin, project, reader.id, Role.MAPPER)
    assert await scene.counts(reader) == {project: (0, 0, 0)}
