"""Approving, all at once, the posts that waited under a moderation which has ended."""

from sqlalchemy import or_, select, update

from db.core.engine import Transaction
from db.synoptic.counts import changing_many_posts
from db.talk.forums.reading import Board, PostStatus
from db.talk.forums.tables import FROM_NOW, forums, posts, topics


async def approve_unmoderated(transaction: Transaction, board: Board) -> None:
    """In this forum or topic. A post whose topic, or whose forum, is still moderated goes on waiting."""
    inside = topics.c.forum_id == board.id if board.forum is None else topics.c.id == board.id
    free = select(topics.c.id).join(forums, forums.c.id == topics.c.forum_id)
    free = free.where(inside, ~or_(topics.c.moderated, forums.c.moderated))
    waiting = update(posts).filter_by(project_id=board.project, status=PostStatus.PENDING)
    async with changing_many_posts(transaction, board.project):
        await transaction.run(
            waiting.where(posts.c.topic_id.in_(free)).values(
                status=PostStatus.APPROVED, shown=posts.c.shown.op("+")(FROM_NOW)
            )
        )
