"""Changing who may do what in a project."""

import strawberry

from db.access.rights import Role
from db.organisations.teams import set_team_role
from db.projects import joining, members
from server.api.accounts.types import user_number
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.ids import number_of
from server.api.core.payloads import Payload, mutation
from server.api.organisations.types import team_number
from server.api.projects.members.types import JoinRequest
from server.api.projects.payloads import ProjectPayload, changed_project


@object_type
class JoinRequestPayload(Payload):
    """The request as the mutation left it."""

    request: JoinRequest | None = doc("Null on a refusal.", default=None)


@object_type
class MemberMutations:
    @mutation
    async def add_member(
        self, info: Info, project: int, user: strawberry.ID, role: Role = Role.MAPPER
    ) -> ProjectPayload:
        """Managers only. Also changes a member's role."""
        await members.add_member(info.context.db, info.context.user, project, user_number(user), role)
        return await changed_project(info, project)

    @mutation
    async def remove_member(self, info: Info, project: int, user: strawberry.ID) -> ProjectPayload:
        """Managers remove anyone, and anyone may leave. A lock that they may no longer hold is released."""
        await members.remove_member(info.context.db, info.context.user, project, user_number(user))
        return await changed_project(info, project)

    @mutation
    async def set_team_role(
        self, info: Info, project: int, team: strawberry.ID, role: Role | None = None
    ) -> ProjectPayload:
        """Managers only. Every member of the team then has the role. A null role takes the team off the project."""
        await set_team_role(info.context.db, info.context.user, project, team_number(team), role)
        return await changed_project(info, project)

    @mutation
    async def block_from_project(
        self, info: Info, project: int, user: strawberry.ID, blocked: bool = True
    ) -> ProjectPayload:
        """Managers only. The user stops being a member, and cannot work here even if the project is open."""
        await members.block_from_project(info.context.db, info.context.user, project, user_number(user), blocked)
        return await changed_project(info, project)

    @mutation
    async def request_to_join(
        self, info: Info, project: int, role: Role = Role.MAPPER, text: str = ""
    ) -> JoinRequestPayload:
        """Asks the managers to make you a mapper or a checker. Asking for another role replaces the request."""
        request = await joining.request_to_join(info.context.db, info.context.user, project, role, text)
        return JoinRequestPayload(request=JoinRequest.of(request))

    @mutation
    async def answer_join_request(self, info: Info, request: strawberry.ID, accept: bool) -> JoinRequestPayload:
        """Managers only."""
        db, manager = info.context.db, info.context.user
        answered = await joining.answer_join_request(db, manager, number_of(request, "JoinRequest", "request"), accept)
        return JoinRequestPayload(request=JoinRequest.of(answered))
