"""Sending private messages within a project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import func, insert, select, text

from db.access.rights import Role
from db.accounts.retries import Retry
from db.accounts.tables import users
from db.accounts.users import User
from db.core.engine import Database, Transaction
from db.core.errors import ErrorCode, Refusal
from db.core.text import MAX_NAME, MAX_POST, checked_line, checked_text
from db.core.words import say
from db.talk.groups import answering_for
from db.talk.messages.mailbox import Message, require_messages
from db.talk.messages.tables import messages
from db.talk.rights import OUTSIDER, TalkRights, talk_rights, talking

MAX_RECIPIENTS = 100
HELP_PER_HOUR = 60

_MAY_HAVE_IT = """(
    SELECT may_have_message(audience, may_take_part, :is_help) FROM talk_access(id) WHERE project_id = :project
)"""
_REACHABLE = text(f"SELECT id FROM unnest(CAST(:users AS integer[])) id WHERE {_MAY_HAVE_IT} ORDER BY id")
_DELIVER = text(f"""
    WITH recipients AS (
        SELECT id FROM (
            SELECT unnest(CAST(:users AS integer[]))
            UNION
            SELECT user_id FROM memberships
            WHERE project_id = :project AND user_id <> :sender AND (:to_all OR role = ANY (CAST(:roles AS text[])))
        ) named (id)
        WHERE {_MAY_HAVE_IT}
    ), delivered AS (
        INSERT INTO message_copies (user_id, message_id, project_id, sent, received, read, is_help)
        SELECT id, :message, :project, id = :sender, bool_or(received), NOT bool_or(received), :is_help
        FROM (SELECT id, true FROM recipients UNION ALL SELECT :sender, false) copies (id, received) GROUP BY id
    )
    SELECT count(*) FROM recipients
""")


@dataclass(frozen=True, slots=True)
class _Address:
    to_users: Sequence[int]
    to_roles: Sequence[str] = ()
    to_all: bool = False
    to_managers: bool = False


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
    to_managers: bool = False,
    key: str | None = None,
) -> Message:
    address = _Address(sorted(set(to)), sorted(set(map(str, to_roles))), to_all, to_managers)
    if len(address.to_users) > MAX_RECIPIENTS:
        cause = say("too_many_recipients", "Name at most {most} recipients, or write to a role.", most=MAX_RECIPIENTS)
        raise Refusal(ErrorCode.TOO_LARGE, cause, "to")
    return await _send(db, sender, project, subject, body, address, key)


async def reply_to_message(
    db: Database, user: User, message: int, body: str, *, to_all: bool = False, key: str | None = None
) -> Message:
    """To its sender or, for one's own message, to its recipients. `to_all` is to both, if they can be reached."""
    (original,) = await require_messages(db, user, [message])
    address = _Address(original.to_users, [*map(str, original.to_roles)], original.to_all, original.to_managers)
    if to_all:
        address = replace(address, to_users=sorted({original.sender, *original.to_users} - {user.id}))
    elif original.sender != user.id:
        address = _Address([original.sender])
    subject = f"Re: {original.subject.removeprefix('Re: ')}"[:MAX_NAME]
    return await _send(db, user, original.project, subject, body, address, key, original, skip_unreachable=to_all)


async def _send(
    db: Database,
    sender: User,
    project: int,
    subject: str,
    body: str,
    address: _Address,
    key: str | None,
    original: Message | None = None,
    *,
    skip_unreachable: bool = False,
) -> Message:
    continues_help = original is not None and original.is_help
    is_help = continues_help or address.to_managers
    values = {
        "project_id": project,
        "sender_id": sender.id,
        "to_users": list(address.to_users),
        "to_roles": list(address.to_roles),
        "to_all": address.to_all,
        "subject": checked_line(subject, "subject"),
        "body": checked_text(body, "body", MAX_POST, required=True),
        "reply_to": original and original.id,
    } | ({"to_managers": True} if address.to_managers else {})
    retry = Retry.of(sender.id, key, "message", values)
    async with talking(db, sender, project, "messages") as (transaction, rights):
        if not (ids := await retry.earlier_result(transaction)):
            _require_right_to_address(rights, address, continues_help)
            if is_help and not rights.manages:
                await _require_within_limit(transaction, sender)
            # Only a reply reaches an outsider, so nobody gets a message from a project that they never wrote to.
            named = await transaction.values(
                _REACHABLE, users=list(address.to_users), project=project, is_help=continues_help
            )
            if len(named) < len(address.to_users) and not skip_unreachable:
                cause = say("recipient_not_member", "Not every recipient is a member of the project.")
                raise Refusal(ErrorCode.INVALID_INPUT, cause, "to")
            new = insert(messages).values(values | {"to_users": named, "is_help": is_help})
            ids = [await transaction.value(new.returning(messages.c.id))]
            await _deliver(transaction, project, sender, ids[0], replace(address, to_users=named), is_help)
            await retry.remember(transaction, ids)
        return (await require_messages(transaction, sender, ids))[0]


def _require_right_to_address(rights: TalkRights, address: _Address, continues_help: bool) -> None:
    if rights.audience == OUTSIDER and not continues_help and (address.to_users or not address.to_managers):
        cause = say("outsiders_write_to_managers", "You are not a member, so you can write only to the managers.")
        raise Refusal(ErrorCode.FORBIDDEN, cause)
    rights.require_not_archived()
    if address.to_roles or address.to_all:
        rights.require_manager()


async def _require_within_limit(transaction: Transaction, sender: User) -> None:
    """Over all projects, apart from those in which the sender is the one who answers."""
    # Their messages in other projects wait here, so that each is counted.
    await transaction.run(select(users.c.id).filter_by(id=sender.id).with_for_update(key_share=True))
    mine = talk_rights(sender.id)
    recent = select(func.count()).where(
        messages.c.sender_id == sender.id,
        messages.c.is_help,
        messages.c.sent_at > func.now() - timedelta(hours=1),
        ~select(mine).where(mine.c.project_id == messages.c.project_id, mine.c.manages).exists(),
    )
    if await transaction.value(recent) >= HELP_PER_HOUR:
        cause = say(
            "too_many_messages_to_managers",
            "You have written to managers {most} times within an hour, which is the limit. Try again later.",
            most=HELP_PER_HOUR,
        )
        raise Refusal(ErrorCode.TOO_LARGE, cause)


async def _deliver(
    transaction: Transaction, project: int, sender: User, message: int, address: _Address, is_help: bool
) -> None:
    managers = set(await answering_for(transaction, project)) - {sender.id} if address.to_managers else ()
    to = {"users": [*address.to_users, *managers], "roles": list(address.to_roles), "to_all": address.to_all}
    if not await transaction.value(_DELIVER, message=message, project=project, sender=sender.id, is_help=is_help, **to):
        raise Refusal(ErrorCode.INVALID_INPUT, say("no_recipients", "The message would reach nobody."), "to")
