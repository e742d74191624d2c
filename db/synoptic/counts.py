"""Keeping the summary's rows right. Callers hold the project's counts."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from sqlalchemy import delete, select, text

from db.core.derived import Derived
from db.core.engine import Database, Transaction
from db.core.locks import hold_counts
from db.core.signals import Signal, send_signal
from db.projects.tables import members
from db.synoptic.tables import post_totals, synoptic

_MEMBERS_AT_ONCE = 50

TOTALS = Derived(
    post_totals,
    "SELECT project_id, audience, count(*) FROM shown_posts WHERE project_id = :project GROUP BY 1, 2",
)
# A missing row is no difference, since it is filled when it is needed. So rebuilding just removes them.
ROWS = Derived(
    synoptic,
    "SELECT r.* FROM synoptic s, recounted(s.project_id, s.user_id, s.audience) r WHERE s.project_id = :project",
)

_STORED = "synoptic s WHERE s.project_id = :project AND s.user_id = viewer"
# A member who cannot see the project for now keeps their row, and its audience.
_AUDIENCES = f"""(
    SELECT viewer, coalesce(
        (SELECT audience FROM talk_access(viewer) WHERE project_id = :project AND is_member),
        (SELECT audience FROM {_STORED})
    ) AS audience
    FROM unnest(CAST(:users AS integer[])) viewer OFFSET 0
) a"""
_FILL = text(f"""
    INSERT INTO synoptic
    SELECT r.* FROM (
        SELECT * FROM {_AUDIENCES}
        WHERE audience IS NOT NULL AND (:again OR audience IS DISTINCT FROM (SELECT audience FROM {_STORED})) OFFSET 0
    ) wanted, recounted(:project, viewer, audience) r
    ON CONFLICT (project_id, user_id) DO UPDATE SET (audience, new_messages, seen_posts, new_notifications) =
        (excluded.audience, excluded.new_messages, excluded.seen_posts, excluded.new_notifications)
""")
_WRONG = text(f"""
    SELECT viewer FROM {_AUDIENCES}, recounted(:project, viewer, a.audience) r
    WHERE a.audience IS NOT NULL AND NOT EXISTS (SELECT FROM {_STORED} AND ROW(s.*) = ROW(r.*))
""")
_ADD_TO_TOTALS = text("""
    INSERT INTO post_totals SELECT project_id, audience, :step FROM shown_posts WHERE post_id = :post
    ON CONFLICT (project_id, audience) DO UPDATE SET posts = post_totals.posts + excluded.posts
""")
# Those to whom `member_posts` says that it is not new. Asking the view would take a look-up per member and audience.
_ADD_TO_SEEN = text("""
    WITH post AS MATERIALIZED (SELECT * FROM posts WHERE id = :post AND status = 'APPROVED')
    UPDATE synoptic SET seen_posts = seen_posts + :step
    WHERE project_id = :project AND audience = ANY (ARRAY(SELECT audience FROM shown_posts WHERE post_id = :post))
      AND user_id = ANY (ARRAY(
          SELECT author_id FROM post
          UNION ALL SELECT user_id FROM post, members m WHERE m.project_id = :project AND shown @> joined_at
          UNION ALL SELECT user_id FROM post JOIN topic_reads USING (topic_id) WHERE read @> number
      ))
""")
_REVIEW_MENTIONS = text("SELECT review_mentions(ARRAY[CAST(:project AS integer)], CAST(:post AS integer), NULL)")
_ADD_TO_AUTHOR = text("""
    UPDATE synoptic SET seen_posts = seen_posts + 1
    WHERE project_id = :project AND user_id = :author
      AND audience = ANY (ARRAY(SELECT audience FROM shown_posts WHERE post_id = :post))
""")


async def fill_rows(transaction: Transaction, project: int, users: Sequence[int], *, again: bool = False) -> int:
    """Counts the rows that are missing or for another audience or, with `again`, all of them."""
    return await transaction.run(_FILL, project=project, users=list(users), again=again)


async def count_new_post(transaction: Transaction, project: int, post: int, author: int) -> None:
    """It is new to everyone else, so their rows stay as they are."""
    await transaction.run(_ADD_TO_TOTALS, post=post, step=1)
    await transaction.run(_ADD_TO_AUTHOR, project=project, post=post, author=author)


@asynccontextmanager
async def changing_post(transaction: Transaction, project: int, post: int) -> AsyncIterator[None]:
    """Takes one post out of the counts, and puts it back in as the block leaves it."""

    async def add(step: int) -> None:
        await transaction.run(_ADD_TO_TOTALS, post=post, step=step)
        await transaction.run(_ADD_TO_SEEN, project=project, post=post, step=step)

    await add(-1)
    yield
    await add(1)
    await transaction.run(_REVIEW_MENTIONS, project=project, post=post)
    await transaction.run(delete(post_totals).filter_by(project_id=project, posts=0))


@asynccontextmanager
async def changing_many_posts(transaction: Transaction, project: int) -> AsyncIterator[None]:
    """For a block that shows or hides many posts. The audiences that it concerns are counted again on demand."""
    totals = select(post_totals.c.audience, post_totals.c.posts).filter_by(project_id=project)
    before = set(await transaction.rows(totals))
    yield
    await transaction.run(_REVIEW_MENTIONS, project=project, post=None)
    await TOTALS.rebuild(transaction, project)
    affected = {audience for audience, _ in before ^ set(await transaction.rows(totals))}
    await transaction.run(delete(synoptic).filter_by(project_id=project).where(synoptic.c.audience.in_(affected)))


async def mend_project(db: Database, project: int) -> int:
    """Fills missing rows and repairs wrong ones. It looks without holding anyone up."""
    async with db.transaction(snapshot=True) as transaction:
        wrong_totals = await TOTALS.difference(transaction, project)
    if wrong_totals:
        async with db.transaction() as transaction:
            await hold_counts(transaction, [project])
            await TOTALS.rebuild(transaction, project)
            await send_signal(transaction, Signal.COUNTS, project)
    users, mended = await db.values(select(members.c.user_id).filter_by(project_id=project)), 0
    for start in range(0, len(users), _MEMBERS_AT_ONCE):
        if wrong := await db.values(_WRONG, project=project, users=users[start : start + _MEMBERS_AT_ONCE]):
            async with db.transaction() as transaction:
                await hold_counts(transaction, [project])
                mended += await fill_rows(transaction, project, wrong, again=True)
                await send_signal(transaction, Signal.COUNTS, project)
    return mended
