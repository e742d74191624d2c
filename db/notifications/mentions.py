"""Finding the people that texts name, and telling those who are named in posts."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import select, text, update

from db.core.engine import Database, Runner, among
from db.core.locks import hold_counts
from db.core.markdown import mentioned_names
from db.notifications.notifications import Notice, NotificationKind, notify
from db.talk.forums.tables import posts
from db.work.sweeps import for_each_project

POSTS_AT_ONCE = 20

# The database folds the case, as it does when it keeps names apart.
_NAMED = text("""
    SELECT given, id FROM unnest(CAST(:names AS text[])) given
    JOIN users ON lower(name) = lower(given) AND origin <> 'ANONYMISED'
""")
_DUE = text("mentions_due AND status = 'APPROVED'")


async def people_named(db: Runner, texts: Mapping[int, str]) -> dict[int, set[int]]:
    """The users that each text names, under the same keys."""
    names = {}
    for key, words in texts.items():
        names[key] = mentioned_names(words)
        # Parsing shares the server's event loop.
        await asyncio.sleep(0)
    users = defaultdict(list)
    if wanted := {name for each in names.values() for readings in each for name in readings}:
        for name, user in await db.rows(_NAMED, names=list(wanted)):
            users[name].append(user)

    def meant(readings: tuple[str, ...]) -> list[int]:
        return next((users[name] for name in readings if name in users), [])

    return {key: {user for readings in each for user in meant(readings)} for key, each in names.items()}


async def tell_of_posts(db: Database) -> int:
    """The source is the post, so an edit or a second approval tells only those who were not told before."""

    async def tell(project: int) -> int:
        due = select(posts.c.id, posts.c.author_id, posts.c.body).filter_by(project_id=project).where(_DUE)
        count = 0
        while True:
            async with db.transaction() as transaction:
                # Every change to a post takes this turn too, so none slips in between reading and clearing.
                await hold_counts(transaction, [project])
                rows = await transaction.rows(due.order_by(posts.c.id).limit(POSTS_AT_ONCE))
                named = await people_named(transaction, {row.id: row.body for row in rows})
                notices = [
                    Notice(user, NotificationKind.MENTION, f"post {id}", "mentioned_in_post", {}, author, post_id=id)
                    for id, author, _ in rows
                    for user in named[id]
                ]
                count += await notify(transaction, project, notices)
                await transaction.run(update(posts).where(among(posts.c.id, named)).values(mentions_due=False))
            if len(rows) < POSTS_AT_ONCE:
                return count

    return await for_each_project(await db.values(select(posts.c.project_id).where(_DUE).distinct()), tell)
