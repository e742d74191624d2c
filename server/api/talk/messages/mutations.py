"""Sending, marking and filing messages."""

import strawberry

from db.access.rights import Role
from db.talk.messages import folders, mailbox, sending
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.ids import number_of, numbers_of
from server.api.core.payloads import Payload, mutation
from server.api.synoptic.types import SynopticPayload
from server.api.talk.messages.types import Folder, Message


@object_type
class MessagePayload(Payload):
    """The message that was sent."""

    message: Message | None = doc("Null on a refusal.", default=None)


@object_type
class FolderPayload(Payload):
    """The folder as the mutation left it."""

    folder: Folder | None = doc("Null on a refusal.", default=None)


def _folder(folder: strawberry.ID) -> int:
    return number_of(folder, "Folder", "folder")


@object_type
class MessageMutations:
    @mutation
    async def send_message(
        self,
        info: Info,
        project: int,
        subject: str,
        body: str,
        to: list[strawberry.ID] = [],  # noqa: B006
        to_roles: list[Role] = [],  # noqa: B006
        to_all: bool = False,
        to_managers: bool = False,
        key: str | None = None,
    ) -> MessagePayload:
        """Anyone may write `toManagers`, and members to members. Only managers may write to roles, or to all."""
        db, sender = info.context.db, info.context.user
        named = numbers_of(to, "User", "to")
        sent = await sending.send_message(
            db,
            sender,
            project,
            subject,
            body,
            to=named,
            to_roles=to_roles,
            to_all=to_all,
            to_managers=to_managers,
            key=key,
        )
        return MessagePayload(message=Message.of(sent))

    @mutation
    async def reply_to_message(
        self, info: Info, message: strawberry.ID, body: str, to_all: bool = False, key: str | None = None
    ) -> MessagePayload:
        """To its sender or, for your own message, to its recipients. With `toAll`, to both."""
        db, user = info.context.db, info.context.user
        answered = number_of(message, "Message", "message")
        sent = await sending.reply_to_message(db, user, answered, body, to_all=to_all, key=key)
        return MessagePayload(message=Message.of(sent))

    @mutation
    async def mark_messages(self, info: Info, ids: list[strawberry.ID], read: bool) -> SynopticPayload:
        """Marks them read or unread: all of them, or none."""
        await mailbox.mark_messages(info.context.db, info.context.user, numbers_of(ids, "Message", "ids"), read)
        return SynopticPayload()

    @mutation
    async def delete_messages(self, info: Info, ids: list[strawberry.ID]) -> SynopticPayload:
        """Deletes your own copies. Others keep theirs."""
        await mailbox.delete_messages(info.context.db, info.context.user, numbers_of(ids, "Message", "ids"))
        return SynopticPayload()

    @mutation
    async def move_messages(self, info: Info, ids: list[strawberry.ID], folder: strawberry.ID | None = None) -> Payload:
        """Files them in a folder, or with null in none."""
        db, user = info.context.db, info.context.user
        await folders.move_messages(
            db, user, numbers_of(ids, "Message", "ids"), None if folder is None else _folder(folder)
        )
        return Payload()

    @mutation
    async def create_folder(self, info: Info, name: str) -> FolderPayload:
        """A folder holds messages of any project."""
        return FolderPayload(folder=Folder.of(await folders.save_folder(info.context.db, info.context.user, name)))

    @mutation
    async def rename_folder(self, info: Info, folder: strawberry.ID, name: str) -> FolderPayload:
        """Gives one of your folders another name."""
        saved = await folders.save_folder(info.context.db, info.context.user, name, _folder(folder))
        return FolderPayload(folder=Folder.of(saved))

    @mutation
    async def delete_folder(self, info: Info, folder: strawberry.ID) -> SynopticPayload:
        """Deletes it with your copies of the messages in it."""
        await folders.delete_folder(info.context.db, info.context.user, _folder(folder))
        return SynopticPayload()
