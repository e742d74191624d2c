"""Writing, moderating and reading posts."""

from contextlib import nullcontext
from typing import Any

from sqlalchemy import delete, func, insert, literal_column, text, update

from db.accounts.retries import Retry
from db.accounts.users import User
from db.core.engine import Database, Transaction
from db.core.errors import ErrorCode, Refusal
from db.core.text import MAX_POST, checked_text
from db.core.words import say
from db.synoptic.counts import changing_many_posts, changing_post, count_new_post
from db.talk.forums.boards import require_unlocked, writing_in
from db.talk.forums.reading import Board, Post, PostStatus, get_forums, get_posts, get_topics, post_from
from db.talk.forums.tables import FROM_NOW, posts, topics
from db.talk.rights import TalkRights

_NEVER: Any = literal_column("tstzmultirange()")

# The row may still be for an audience that the user has left, and stays right for that one.
_MARK_READ = text("""
    WITH seen AS (
        SELECT number, is_new FROM member_posts
        WHERE user_id = :user AND topic_id = :topic AND audience = :audience AND number <= :through
    ), noted AS (
        INSERT INTO topic_reads AS r (user_id, topic_id, project_id, read)
        SELECT :user, :topic, :project, range_agg(int4range(number, number + 1)) FROM seen HAVING count(*) > 0
        ON CONFLICT (user_id, topic_id) DO UPDATE SET read = r.read + excluded.read
    )
    UPDATE synoptic SET seen_posts = seen_posts + (SELECT count(*) FROM seen WHERE is_new)
    WHERE project_id = :project AND user_id = :user
      AND audience IN (SELECT audience FROM topic_audiences WHERE topic_id = :topic)
""")


async def create_post(
    db: Database, author: User, topic: int, body: str, *, reply_to: int | None = None, key: str | None = None
) -> Post:
    checked_text(body, "body", MAX_POST, required=True)
    retry = Retry.of(author.id, key, "post", topic, body, reply_to)
    async with writing_in(db, author, get_topics, topic) as (transaction, rights, board):
        if earlier := await retry.earlier_result(transaction):
            return await _post_in(transaction, author, board, earlier[0], "key")
        status = await _status_of_new_text(transaction, author, rights, board)
        parent = None if reply_to is None else await _post_in(transaction, author, board, reply_to, "reply_to")
        numbering = update(topics).filter_by(id=topic).values(last_number=topics.c.last_number + 1)
        number = await transaction.value(numbering.returning(topics.c.last_number))
        statement = insert(posts).values(
            project_id=board.project,
            topic_id=topic,
            number=number,
            thread=parent.thread if parent else number,
            reply_to=reply_to,
            author_id=author.id,
            body=body,
            status=status,
            shown=FROM_NOW if status is PostStatus.APPROVED else _NEVER,
            mentions_due=func.may_name_someone(body),
        )
        post = post_from(await transaction.one(statement.returning(posts)))
        await count_new_post(transaction, board.project, post.id, author.id)
        await retry.remember(transaction, [post.id])
        return post


async def edit_post(db: Database, author: User, id: int, body: str) -> Post:
    """Where posts are moderated, and after a denial, the new text waits for approval."""
    checked_text(body, "body", MAX_POST, required=True)
    async with writing_in(db, author, get_posts, id) as (transaction, rights, post):
        if post.author != author.id:
            raise Refusal(ErrorCode.FORBIDDEN, say("editing_for_author_only", "Only its author may edit a post."))
        topic = (await get_topics(transaction, author.id, [post.topic]))[post.topic]
        status = await _status_of_new_text(transaction, author, rights, topic)
        status = status if post.status is PostStatus.APPROVED else PostStatus.PENDING
        return await _change(
            transaction, post, status, body=body, edited_at=func.now(), mentions_due=func.may_name_someone(body)
        )


async def moderate_post(db: Database, manager: User, id: int, approve: bool, body: str | None = None) -> Post:
    """With `body`, refused unless that is still the post's text."""
    async with writing_in(db, manager, get_posts, id) as (transaction, rights, post):
        rights.require_manager()
        rights.require_not_archived()
        if body not in (None, post.body):
            cause = say("post_edited_since", "The post has been edited since you read it.")
            raise Refusal(ErrorCode.WRONG_STATE, cause, "body")
        return await _change(transaction, post, PostStatus.APPROVED if approve else PostStatus.DENIED)


async def delete_post(db: Database, user: User, id: int) -> Post:
    """By its author or a manager. Replies to it stay. Gives it as it was."""
    async with writing_in(db, user, get_posts, id) as (transaction, rights, post):
        if post.author != user.id:
            rights.require_manager()
        async with changing_post(transaction, post.project, id):
            await transaction.run(delete(posts).filter_by(id=id))
        return post


async def delete_thread(db: Database, manager: User, id: int) -> Post:
    """Every post of the thread that this one is in."""
    async with writing_in(db, manager, get_posts, id) as (transaction, rights, post):
        rights.require_manager()
        async with changing_many_posts(transaction, post.project):
            await transaction.run(delete(posts).filter_by(topic_id=post.topic, thread=post.thread))
        return post


async def mark_topic_read(db: Database, user: User, topic: int, through: int | None = None) -> None:
    """Marks the approved posts, or those of them up to `through`. The others are new once they are approved."""
    async with writing_in(db, user, get_topics, topic) as (transaction, rights, board):
        last = 2**31 - 1 if through is None else (await _post_in(transaction, user, board, through, "through")).number
        await transaction.run(
            _MARK_READ, user=user.id, topic=topic, project=board.project, audience=rights.audience, through=last
        )


async def _status_of_new_text(transaction: Transaction, author: User, rights: TalkRights, topic: Board) -> PostStatus:
    assert topic.forum is not None
    forum = (await get_forums(transaction, author.id, [topic.forum]))[topic.forum]
    rights.require_not_archived()
    require_unlocked(rights, forum, topic)
    return PostStatus.PENDING if (forum.moderated or topic.moderated) and not rights.manages else PostStatus.APPROVED


async def _change(transaction: Transaction, post: Post, status: PostStatus, **values: object) -> Post:
    shown = posts.c.shown.op("+" if status is PostStatus.APPROVED else "-")(FROM_NOW)
    statement = update(posts).filter_by(id=post.id).values(status=status, shown=shown, **values)
    same_counts = (status is PostStatus.APPROVED) == (post.status is PostStatus.APPROVED)
    async with nullcontext() if same_counts else changing_post(transaction, post.project, post.id):
        return post_from(await transaction.one(statement.returning(posts)))


async def _post_in(transaction: Transaction, user: User, topic: Board, id: int, field: str) -> Post:
    post = (await get_posts(transaction, user.id, [id])).get(id)
    if post is None or post.topic != topic.id:
        raise Refusal(ErrorCode.NOT_FOUND, say("no_such_post_in_topic", "The topic has no such post."), field)
    return post
