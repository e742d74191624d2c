"""A project's members, requests to join, and the viewer's own rights."""

from datetime import datetime

import strawberry

from db.access.rights import Need, Rights, Role, get_rights
from db.projects import joining, members
from db.projects.joining import JoinStatus
from server.api.accounts.types import User, load_user
from server.api.core import ids
from server.api.core.context import Info
from server.api.core.declare import copied, doc, field, object_type
from server.api.core.links import ProjectLink, load_project
from server.api.core.paging import Connection, connection


@object_type
class Member:
    """Someone who belongs to a project."""

    record: strawberry.Private[members.Member]
    user: User = doc("Who it is.")
    role: Role | None = doc("Their highest. Null for someone who only joined by working, while mapping is restricted.")
    joined_at: datetime = doc("When they joined.")

    @classmethod
    def of(cls, record: members.Member) -> "Member":
        return copied(cls, record, record=record, user=User.of(record.user))

    @field
    async def given_role(self, info: Info) -> Role | None:
        """The highest that their teams and the organisation give them. Shown to them and to managers."""
        record = self.record
        may_know = record.user.id == info.context.viewer or (await rights_in(info, record.project)).manages
        return record.given_role if may_know else None


@object_type
class ProjectRights:
    """What the viewer may do in a project while it is published."""

    role: Role | None = doc("Null without one. Admins manage every project, whatever their role.")
    is_member: bool = doc("Whether they belong to it.")
    may_map: bool = doc("Whether they may lock tasks for mapping.")
    may_check: bool = doc("Whether they may lock tasks for checking.")
    map_needs: Need | None = doc("What keeps them from mapping, if their role does not. A level comes first.")
    check_needs: Need | None = doc("What keeps them from checking, if their role does not. A level comes first.")
    manages: bool = doc("Whether they may use the manager's tools.")


@object_type
class JoinRequest:
    """A user's wish for a role in a project."""

    record: strawberry.Private[joining.JoinRequest]
    id: strawberry.ID = doc("For `answerJoinRequest`.")
    role: Role = doc("The role that they ask for.")
    text: str = doc("What they wrote to the managers.")
    status: JoinStatus = doc("Whether it has been answered, and how.")
    created_at: datetime = doc("When they asked.")

    @classmethod
    def of(cls, record: joining.JoinRequest) -> "JoinRequest":
        return copied(cls, record, record=record, id=ids.encode("JoinRequest", record.id))

    @field
    async def user(self, info: Info) -> User:
        """Who asks."""
        return await load_user(info, self.record.user)

    @field
    async def project(self, info: Info) -> ProjectLink:
        """The project that they want to join."""
        return await load_project(info, self.record.project)


async def rights_in(info: Info, project: int) -> Rights:
    return await info.context.get(get_rights, project, info.context.viewer)


@object_type
class ProjectMembers:
    number: strawberry.Private[int]

    @field
    async def viewer_rights(self, info: Info) -> ProjectRights:
        """What the viewer may do here."""
        return copied(ProjectRights, await rights_in(info, self.number))

    @field
    async def members(
        self,
        info: Info,
        roles: list[Role] | None = None,
        search: str | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Connection[Member]:
        """Those who were added, who have a role through a team or the organisation, or who joined by working."""
        return await connection(info, Member.of, first, after, members.list_members, roles, search, parent=self.number)

    @field
    async def join_requests(
        self, info: Info, status: JoinStatus | None = None, first: int = 50, after: str | None = None
    ) -> Connection[JoinRequest]:
        """Newest first. Managers see all, and others their own."""
        listing, viewer = joining.list_join_requests, info.context.viewer
        return await connection(info, JoinRequest.of, first, after, listing, viewer, status, parent=self.number)

    @field
    async def blocked_users(self, info: Info, first: int = 50, after: str | None = None) -> Connection[User] | None:
        """Those who are blocked from this project. Null unless the viewer manages it."""
        if not (await rights_in(info, self.number)).manages:
            return None
        return await connection(info, User.of, first, after, members.list_blocked, parent=self.number)
