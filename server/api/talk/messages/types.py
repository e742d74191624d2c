"""Private messages, as their sender or a recipient has them."""

from datetime import datetime

import strawberry

from db.access.rights import Role
from db.core.paging import Key
from db.talk.messages import folders, mailbox
from db.talk.messages.sending import MAX_RECIPIENTS
from server.api.accounts.types import User, load_user, load_users
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import copied, doc, field, object_type, priced
from server.api.core.ids import Node
from server.api.core.links import ProjectLink, load_project
from server.api.core.markdown import html_field, rendered
from server.api.core.paging import Connection, connection


@object_type
class Folder:
    """A place where the viewer files messages."""

    id: strawberry.ID = doc("For `moveMessages`.")
    name: str = doc("One line.")

    @classmethod
    def of(cls, record: folders.Folder) -> "Folder":
        return cls(id=ids.encode("Folder", record.id), name=record.name)


@object_type
class Message(Node, id_kind="Message"):
    """A private message. Only its sender and its recipients can read it."""

    record: strawberry.Private[mailbox.Message]
    subject: str = doc("One line.")
    body: str = doc("Markdown, as typed.")
    read: bool = doc("Whether the viewer has read it.")
    sent_at: datetime = doc("When it was sent.")
    to_roles: list[Role] = doc("The roles that it was sent to.")
    to_all: bool = doc("Whether it was sent to all members.")
    to_managers: bool = doc("Whether it was sent to the project's managers with `toManagers`.")

    @classmethod
    def of(cls, record: mailbox.Message) -> "Message":
        return copied(cls, record, record=record)

    def identity(self) -> Key:
        return (self.record.id,)

    @html_field
    async def body_html(self, info: Info) -> str:
        """The body as sanitised HTML."""
        return await rendered(info, self.body)

    @field
    async def sender(self, info: Info) -> User:
        """Who wrote it."""
        return await load_user(info, self.record.sender)

    @priced(items=MAX_RECIPIENTS // 10)
    async def to(self, info: Info) -> list[User]:
        """The recipients who were named singly."""
        return await load_users(info, self.record.to_users)

    @field
    async def project(self, info: Info) -> ProjectLink:
        """The project that it was sent in."""
        return await load_project(info, self.record.project)

    @field
    async def reply_to(self, info: Info) -> "Message | None":
        """The message that it answers, if the viewer has that."""
        return None if self.record.reply_to is None else await find_message(info, self.record.reply_to)

    @field
    async def folder(self, info: Info) -> Folder | None:
        """Where the viewer has filed it."""
        own = await info.context.get(folders.get_folders, info.context.user.id)
        return next((Folder.of(folder) for folder in own if folder.id == self.record.folder), None)


async def find_message(info: Info, id: int) -> Message | None:
    message = await info.context.find(mailbox.get_messages, id, info.context.viewer or 0)
    return Message.of(message) if message else None


@object_type
class ViewerMessages:
    @field
    async def messages(
        self,
        info: Info,
        project: int | None = None,
        unread_only: bool = False,
        sent: bool = False,
        folder: strawberry.ID | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[Message]:
        """Newest first: those received, in whatever folder, or those `sent`, or all in one `folder`."""
        filed = None if folder is None else ids.number_of(folder, "Folder", "folder")
        chosen = (info.context.user.id, project, unread_only, sent, filed)
        return await connection(info, Message.of, first, after, mailbox.list_messages, *chosen)

    @priced(items=folders.MAX_FOLDERS)
    async def folders(self, info: Info) -> list[Folder]:
        """By name."""
        return [Folder.of(folder) for folder in await info.context.get(folders.get_folders, info.context.user.id)]
