"""Finding the people that texts name, and telling those who are named in posts."""

import asyncio
import sys
from collections import defaultdict
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, CalledProcessError
from typing import TypeAlias

import orjson
from sqlalchemy import select, text, update

from db.core.engine import AnyRow, Database, Runner, among
from db.core.locks import hold_counts
from db.core.markdown import Group, called_groups, mentioned_names
from db.notifications.calls import call_group
from db.notifications.notifications import Notice, NotificationKind, notify
from db.talk.forums.tables import posts
from db.work.sweeps import for_each_project

POSTS_AT_ONCE = 20
_QUICK_CHARACTERS = 1_000
_NAMES_AT_ONCE = 1_000
_LONGEST_LINE = 2**24
_NAMING = (sys.executable, "-P", str(Path(__file__).with_name("naming.py")))

# The database folds the case, as it does when it keeps names apart.
_NAMED = text("""
    SELECT given, id FROM unnest(CAST(:names AS text[])) given
    JOIN users ON lower(name) = lower(given) AND origin <> 'ANONYMISED'
""")
_DUE = text("mentions_due AND status = 'APPROVED'")
_DUE_POSTS = select(posts.c.id, posts.c.author_id, posts.c.body).where(_DUE).order_by(posts.c.id)

_Mentions: TypeAlias = Sequence[Sequence[str]]
"""For each mention in a text, the names that it may mean."""


@dataclass(frozen=True, slots=True)
class Named:
    users: set[int]
    groups: list[Group]


async def people_named(db: Runner, texts: Mapping[int, str]) -> dict[int, Named]:
    """Whom each text names, under the same keys."""
    people: list[set[int]] = []
    groups, waiting, names = [], [], 0
    async with aclosing(_mentions_in(list(texts.values()))) as parsed:
        async for mentions, called in parsed:
            groups.append([Group(group) for group in called])
            waiting.append(mentions)
            if (names := names + sum(map(len, mentions))) >= _NAMES_AT_ONCE:
                people += await _look_up(db, waiting)
                waiting, names = [], 0
    return dict(zip(texts, map(Named, people + await _look_up(db, waiting), groups), strict=True))


async def _look_up(db: Runner, texts: Sequence[_Mentions]) -> list[set[int]]:
    users = defaultdict(list)
    if wanted := {name for mentions in texts for readings in mentions for name in readings}:
        for name, user in await db.rows(_NAMED, names=list(wanted)):
            users[name].append(user)

    def meant(readings: Sequence[str]) -> list[int]:
        return next((users[name] for name in readings if name in users), [])

    return [{user for readings in mentions for user in meant(readings)} for mentions in texts]


async def _mentions_in(texts: Sequence[str]) -> AsyncGenerator[tuple[_Mentions, Sequence[str]], None]:
    """A long text can keep the parser busy, and a thread would share the GIL with the server. So a process does it."""
    if sum(map(len, texts)) <= _QUICK_CHARACTERS:
        for words in texts:
            yield mentioned_names(words), called_groups(words)
        return
    child = await asyncio.create_subprocess_exec(*_NAMING, stdin=PIPE, stdout=PIPE, limit=_LONGEST_LINE)
    assert child.stdin and child.stdout
    try:
        child.stdin.write(orjson.dumps(texts))
        child.stdin.close()
        async for line in child.stdout:
            yield orjson.loads(line)
        if status := await child.wait():
            raise CalledProcessError(status, _NAMING)
    finally:
        if child.returncode is None:
            child.kill()


async def tell_of_posts(db: Database) -> int:
    """The source is the post, so an edit or a second approval tells only those who were not told before."""

    async def tell(project: int) -> int:
        count = 0
        while True:
            rows = await db.rows(_DUE_POSTS.filter_by(project_id=project).limit(POSTS_AT_ONCE))
            named = await people_named(db, {row.id: row.body for row in rows})
            # A group can be thousands, so a post that calls one has a transaction to itself.
            calling = [[row] for row in rows if named[row.id].groups]
            for some in filter(None, [[row for row in rows if not named[row.id].groups], *calling]):
                count += await _tell_of(db, project, some, named)
            if len(rows) < POSTS_AT_ONCE:
                return count

    return await for_each_project(await db.values(select(posts.c.project_id).where(_DUE).distinct()), tell)


async def _tell_of(db: Database, project: int, parsed: Sequence[AnyRow], named: Mapping[int, Named]) -> int:
    def notice(post: AnyRow, user: int, key: str) -> Notice:
        return Notice(user, NotificationKind.MENTION, f"post {post.id}", key, {}, post.author_id, post_id=post.id)

    async with db.transaction() as transaction:
        # Every change to a post takes this turn too. One that changed while it was being parsed stays due.
        await hold_counts(transaction, [project])
        current = await transaction.rows(_DUE_POSTS.where(among(posts.c.id, (post.id for post in parsed))))
        unchanged = [post for post in current if post in parsed]
        notices = [notice(post, user, "mentioned_in_post") for post in unchanged for user in named[post.id].users]
        count = await notify(transaction, project, notices)
        for post in unchanged:
            for group in named[post.id].groups:
                count += await call_group(transaction, project, group, notice(post, post.author_id, "called_in_post"))
        told = among(posts.c.id, (post.id for post in unchanged))
        await transaction.run(update(posts).where(told).values(mentions_due=False))
        return count
