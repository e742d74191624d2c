"""Sending private messages within a project."""

from collections.abc import Sequence

from sqlalchemy import insert, text

from db.access.rights import Role
from db.accounts.retries import Retry
from db.accounts.users import User
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.text import MAX_NAME, MAX_POST, checked_line, checked_text
from db.core.words import say
from db.talk.messages.mailbox import Message, require_messages
from db.talk.messages.tables import messages
from db.talk.rights import talking

MAX_RECIPIENTS = 100

_DELIVER = text("""
    WITH recipients AS (
        SELECT id FROM (
            SELECT unnest(CAST(:to AS integer[]))
            UNION
            SELECT user_id FROM memberships
            WHERE project_id = :project AND user_id <> :sender AND (:to_all OR role = ANY (CAST(:roles AS text[])))
        ) named (id)
        WHERE (SELECT true FROM talk_access(id) WHERE project_id = :project)
    ), delivered AS (
        INSERT INTO message_copies (user_id, message_id, project_id, sent, received, read)
        SELECT id, :message, :project, id = :sender, bool_or(received), NOT bool_or(received)
        FROM (SELECT id, true FROM recipients UNION ALL SELECT :sender, false) copies (id, received) GROUP BY id
    )
    SELECT count(*), count(*) FILTER (WHERE id = ANY (CAST(:to AS integer[]))) FROM recipients
""")


async def send_message(
    db: Database,
    sender: User,
    project: int,
    subject: str,
    body: str,
    *,
    to: Sequence[int] = (),
    to_roles: Sequence[Role] = (),
    to_all: bool = False,
    reply_to: int | None = None,
    key: str | None = None,
) -> Message:
    to, roles = sorted(set(to)), sorted(set(map(str, to_roles)))
    if len(to) > MAX_RECIPIENTS:
        cause = say("too_many_recipients", "Name at most {most} recipients, or write to a role.", most=MAX_RECIPIENTS)
        raise Refusal(ErrorCode.TOO_LARGE, cause, "to")
    values = {
        "project_id": project,
        "sender_id": sender.id,
        "to_users": to,
        "to_roles": roles,
        "to_all": to_all,
        "subject": checked_line(subject, "subject"),
        "body": checked_text(body, "body", MAX_POST, required=True),
        "reply_to": reply_to,
    }
    retry = Retry.of(sender.id, key, "message", values)
    async with talking(db, sender, project, "messages") as (transaction, rights):
        if not (ids := await retry.earlier_result(transaction)):
            rights.require_not_archived()
            if roles or to_all:
                rights.require_manager()
            ids = [await transaction.value(insert(messages).values(values).returning(messages.c.id))]
            reached, named = await transaction.one(
                _DELIVER, message=ids[0], project=project, sender=sender.id, to=to, roles=roles, to_all=to_all
            )
            if named < len(to):
                cause = say("recipient_not_member", "Not every recipient is a member of the project.")
                raise Refusal(ErrorCode.INVALID_INPUT, cause, "to")
            if not reached:
                raise Refusal(ErrorCode.INVALID_INPUT, say("no_recipients", "The message would reach nobody."), "to")
            await retry.remember(transaction, ids)
        return (await require_messages(transaction, sender, ids))[0]


async def reply_to_message(db: Database, user: User, message: int, body: str, *, key: str | None = None) -> Message:
    """To its sender or, for one's own message, to its recipients."""
    (original,) = await require_messages(db, user, [message])
    own = original.sender == user.id
    return await send_message(
        db,
        user,
        original.project,
        f"Re: {original.subject.removeprefix('Re: ')}"[:MAX_NAME],
        body,
        to=original.to_users if own else [original.sender],
        to_roles=original.to_roles if own else (),
        to_all=own and original.to_all,
        reply_to=message,
        key=key,
    )
