"""Making, changing and deleting forums and topics."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import Any, TypedDict, TypeVar

from sqlalchemy import Table, delete, insert, update

from db.access.rights import Role
from db.accounts.retries import Retry
from db.accounts.users import User
from db.core.engine import Database, Runner, Transaction
from db.core.errors import ErrorCode, Refusal
from db.core.text import checked_line, require_no_null
from db.core.words import say
from db.synoptic.counts import changing_many_posts
from db.talk.forums.moderation import approve_unmoderated
from db.talk.forums.reading import Board, Post, board_from, get_forums, get_topics
from db.talk.forums.tables import forums, topics
from db.talk.rights import TalkRights, talking

Subject = TypeVar("Subject", Board, Post)
Getter = Callable[[Runner, int, Sequence[int]], Awaitable[Mapping[int, Subject]]]

_GETTERS = {forums: get_forums, topics: get_topics}


class BoardSettings(TypedDict, total=False):
    title: str
    roles: Sequence[Role] | None
    locked: bool
    moderated: bool
    public: bool


async def _found(runner: Runner, user: User, get: Getter[Subject], id: int) -> Subject:
    found = (await get(runner, user.id, [id])).get(id)
    if found is None:
        cause = say("no_such_forum_topic_or_post", "There is no such forum, topic or post.")
        raise Refusal(ErrorCode.NOT_FOUND, cause)
    return found


@asynccontextmanager
async def writing_in(
    db: Database, user: User, get: Getter[Subject], id: int
) -> AsyncIterator[tuple[Transaction, TalkRights, Subject]]:
    """Like `talking`, in the project of a forum, topic or post that the user may see."""
    async with talking(db, user, (await _found(db, user, get, id)).project, "forums") as (transaction, rights):
        yield transaction, rights, await _found(transaction, user, get, id)


async def create_forum(
    db: Database, manager: User, project: int, settings: BoardSettings, *, key: str | None = None
) -> Board:
    retry = Retry.of(manager.id, key, "forum", project, json.dumps(settings, sort_keys=True))
    async with talking(db, manager, project, "forums") as (transaction, rights):
        if earlier := await retry.earlier_result(transaction):
            return await _found(transaction, manager, get_forums, earlier[0])
        rights.require_manager()
        rights.require_not_archived()
        statement = insert(forums).values(project_id=project, **_checked(settings))
        forum = _consistent(board_from(await transaction.one(statement.returning(forums))))
        await retry.remember(transaction, [forum.id])
        return forum


async def create_topic(db: Database, user: User, forum: int, title: str, *, key: str | None = None) -> Board:
    """In a moderated forum only managers may, since nobody would have approved the title."""
    retry = Retry.of(user.id, key, "topic", forum, title)
    async with writing_in(db, user, get_forums, forum) as (transaction, rights, board):
        if earlier := await retry.earlier_result(transaction):
            return await _found(transaction, user, get_topics, earlier[0])
        rights.require_not_archived()
        require_unlocked(rights, board)
        if board.moderated:
            rights.require_manager()
        statement = insert(topics).values(project_id=board.project, forum_id=forum, **_checked({"title": title}))
        topic = board_from(await transaction.one(statement.returning(topics)))
        await retry.remember(transaction, [topic.id])
        return topic


async def update_board(
    db: Database, manager: User, table: Table, id: int, settings: BoardSettings, *, approve_pending: bool = False
) -> Board:
    """`table` is that of forums or of topics. Posts that wait for approval go on waiting, unless told otherwise."""
    values = _checked(settings)
    if "public" in values and table is topics:
        cause = say("only_forums_are_public", "A topic cannot be made public or closed by itself. Change its forum.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "public")
    async with writing_in(db, manager, _GETTERS[table], id) as (transaction, rights, board):
        rights.require_manager()
        only_closes = values == {"public": False} and not approve_pending
        if not only_closes:
            rights.require_not_archived()
        if values:
            changes_audience = values.keys() & {"roles", "public"}
            async with changing_many_posts(transaction, board.project) if changes_audience else nullcontext():
                statement = update(table).filter_by(id=id).values(values)
                board = _consistent(board_from(await transaction.one(statement.returning(table))))
        if approve_pending:
            await approve_unmoderated(transaction, board)
        return board


async def delete_board(db: Database, manager: User, table: Table, id: int) -> Board:
    """With all that is in it. Gives it as it was."""
    async with writing_in(db, manager, _GETTERS[table], id) as (transaction, rights, board):
        rights.require_manager()
        async with changing_many_posts(transaction, board.project):
            await transaction.run(delete(table).filter_by(id=id))
        return board


def require_unlocked(rights: TalkRights, *boards: Board) -> None:
    if any(board.locked for board in boards) and not rights.manages:
        cause = say("forum_or_topic_locked", "It is locked, so only managers may write here.")
        raise Refusal(ErrorCode.WRONG_STATE, cause)


def _consistent(board: Board) -> Board:
    if board.public and board.roles is not None:
        cause = say("public_forum_with_roles", "A forum cannot be both public and kept for some roles.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "roles")
    return board


def _checked(settings: BoardSettings) -> dict[str, Any]:
    require_no_null(settings, nullable={"roles"})
    values: dict[str, Any] = dict(settings)
    if (roles := values.get("roles")) is not None:
        values["roles"] = sorted(set(map(str, roles)))
    if "title" in values:
        values["title"] = checked_line(values["title"], "title")
    return values
