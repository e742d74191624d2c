"""A user's folders, which hold messages of any project."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, exc, func, insert, select, update

from db.accounts.users import User, require_active
from db.core.engine import Database, Runner, Transaction, among
from db.core.errors import ErrorCode, Refusal
from db.core.locks import hold_counts
from db.core.prepared import Query, prepared
from db.core.signals import Signal, send_signal
from db.core.text import checked_line
from db.core.words import say
from db.talk.messages.mailbox import chosen, delete_copies, require_messages
from db.talk.messages.tables import folders, message_copies

MAX_FOLDERS = 100


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    name: str


@prepared
def _of_users(users: Sequence[int]) -> Query:
    return select(folders).where(among(folders.c.user_id, users)).order_by(func.lower(folders.c.name))


async def get_folders(db: Runner, users: Sequence[int]) -> dict[int, list[Folder]]:
    rows = await db.rows(_of_users(users))
    return {user: [Folder(row.id, row.name) for row in rows if row.user_id == user] for user in users}


async def save_folder(db: Database, user: User, name: str, folder: int | None = None) -> Folder:
    """Makes a folder, or renames one."""
    require_active(user)
    name = checked_line(name, "name")
    if folder is None and len((await get_folders(db, [user.id]))[user.id]) >= MAX_FOLDERS:
        cause = say("too_many_folders", "You have {most} folders, which is the limit.", most=MAX_FOLDERS)
        raise Refusal(ErrorCode.TOO_LARGE, cause)
    statement = insert(folders) if folder is None else update(folders).filter_by(id=folder, user_id=user.id)
    try:
        saved = await db.value(statement.values(user_id=user.id, name=name).returning(folders.c.id))
    except exc.IntegrityError:
        cause = say("folder_name_taken", "You have a folder of this name already.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "name") from None
    if saved is None:
        raise _no_such_folder()
    return Folder(saved, name)


async def move_messages(db: Database, user: User, ids: Sequence[int], folder: int | None) -> None:
    async with db.transaction() as transaction:
        await hold_counts(transaction, (message.project for message in await require_messages(transaction, user, ids)))
        if folder is not None:
            await _hold_folder(transaction, user, folder)
        await transaction.run(update(message_copies).where(chosen(user, ids)).values(folder_id=folder))


async def delete_folder(db: Database, user: User, folder: int) -> None:
    """With the messages in it."""
    inside = (message_copies.c.user_id == user.id) & (message_copies.c.folder_id == folder)
    projects = select(message_copies.c.project_id).where(inside).distinct()
    while True:
        async with db.transaction() as transaction:
            held = await transaction.values(projects)
            await hold_counts(transaction, held)
            await _hold_folder(transaction, user, folder)
            # Otherwise a message of another project was filed here meanwhile.
            if set(await transaction.values(projects)) <= set(held):
                await delete_copies(transaction, inside)
                await transaction.run(delete(folders).filter_by(id=folder))
                await send_signal(transaction, Signal.USER, user.id)
                return


async def _hold_folder(transaction: Transaction, user: User, folder: int) -> None:
    """After the counts, never before them."""
    if not await transaction.row(select(folders).filter_by(id=folder, user_id=user.id).with_for_update(key_share=True)):
        raise _no_such_folder()


def _no_such_folder() -> Refusal:
    return Refusal(ErrorCode.NOT_FOUND, say("no_such_folder", "You have no such folder."), "folder")
