"""Changing teams, their members and their roles, and writing to them."""

from typing import cast

import strawberry

from db.organisations import team_members, team_messages, teams
from db.organisations.teams import Joining, TeamSettings
from server.api.accounts.types import user_number
from server.api.core.context import Info
from server.api.core.declare import doc, given, input_type, object_type, optional
from server.api.core.ids import number_of
from server.api.core.payloads import Payload, mutation
from server.api.organisations.types import Team, TeamMessage, find_team, organisation_number, team_number


@object_type
class TeamPayload(Payload):
    """The team as the mutation left it."""

    team: Team | None = doc("Null on a refusal, or when the viewer may no longer see it.", default=None)


@object_type
class TeamMessagePayload(Payload):
    """The message that was sent."""

    message: TeamMessage | None = doc("Null on a refusal.", default=None)


@input_type
class TeamChanges:
    """What is left out stays as it is."""

    name: str | None = optional("One line.")
    description: str | None = optional("Markdown.")
    joining: Joining | None = optional("How people get in from now on.")
    private: bool | None = optional("Whether it is hidden from outsiders.")


async def _changed(info: Info, team: strawberry.ID) -> TeamPayload:
    return TeamPayload(team=await find_team(info, team_number(team)))


@object_type
class TeamMutations:
    @mutation
    async def create_team(
        self,
        info: Info,
        organisation: strawberry.ID,
        name: str,
        joining: Joining = Joining.BY_REQUEST,
        private: bool = False,
        description: str = "",
    ) -> TeamPayload:
        """The organisation's managers only."""
        db, manager, owner = info.context.db, info.context.user, organisation_number(organisation)
        team = await teams.create_team(
            db, manager, owner, name, description=description, joining=joining, private=private
        )
        return TeamPayload(team=await find_team(info, team))

    @mutation
    async def update_team(self, info: Info, team: strawberry.ID, changes: TeamChanges) -> TeamPayload:
        """The team's managers only."""
        await teams.update_team(
            info.context.db, info.context.user, team_number(team), cast(TeamSettings, given(changes))
        )
        return await _changed(info, team)

    @mutation
    async def delete_team(self, info: Info, team: strawberry.ID, confirm_name: str) -> Payload:
        """The team's managers only. Its members lose the roles that it gave. No project becomes more open."""
        await teams.delete_team(info.context.db, info.context.user, team_number(team), confirm_name)
        return Payload()

    @mutation
    async def add_team_member(
        self, info: Info, team: strawberry.ID, user: strawberry.ID, manager: bool = False
    ) -> TeamPayload:
        """The team's managers only. Also changes whether a member manages it."""
        db, actor = info.context.db, info.context.user
        await team_members.add_team_member(db, actor, team_number(team), user_number(user), manager)
        return await _changed(info, team)

    @mutation
    async def remove_team_member(self, info: Info, team: strawberry.ID, user: strawberry.ID) -> TeamPayload:
        """The team's managers remove anyone, and anyone may leave. It also ends a request or an invitation."""
        await team_members.remove_team_member(info.context.db, info.context.user, team_number(team), user_number(user))
        return await _changed(info, team)

    @mutation
    async def invite_to_team(self, info: Info, team: strawberry.ID, user: strawberry.ID) -> TeamPayload:
        """The team's managers only. The user accepts with `joinTeam`, and declines with `leaveTeam`."""
        await team_members.invite_to_team(info.context.db, info.context.user, team_number(team), user_number(user))
        return await _changed(info, team)

    @mutation
    async def join_team(self, info: Info, team: strawberry.ID) -> TeamPayload:
        """Joins an open team, accepts an invitation, or asks to join. `viewerStatus` tells which."""
        await team_members.join_team(info.context.db, info.context.user, team_number(team))
        return await _changed(info, team)

    @mutation
    async def leave_team(self, info: Info, team: strawberry.ID) -> TeamPayload:
        """Also takes back a request, or declines an invitation. You lose only the roles that the team gave."""
        user = info.context.user
        await team_members.remove_team_member(info.context.db, user, team_number(team), user.id)
        return await _changed(info, team)

    @mutation
    async def answer_team_request(
        self, info: Info, team: strawberry.ID, user: strawberry.ID, accept: bool
    ) -> TeamPayload:
        """The team's managers only."""
        db, actor = info.context.db, info.context.user
        await team_members.answer_team_request(db, actor, team_number(team), user_number(user), accept)
        return await _changed(info, team)

    @mutation
    async def write_to_team(
        self, info: Info, team: strawberry.ID, subject: str, body: str, key: str | None = None
    ) -> TeamMessagePayload:
        """The team's managers only. Every member can read it."""
        db, manager = info.context.db, info.context.user
        sent = await team_messages.write_to_team(db, manager, team_number(team), subject, body, key=key)
        return TeamMessagePayload(message=TeamMessage.of(sent))

    @mutation
    async def mark_team_messages_read(self, info: Info, team_message: strawberry.ID) -> Payload:
        """Marks this message as read, and all that its team was sent before it."""
        db, user = info.context.db, info.context.user
        await team_messages.mark_team_messages_read(db, user, number_of(team_message, "TeamMessage", "team_message"))
        return Payload()

    @mutation
    async def delete_team_message(self, info: Info, team_message: strawberry.ID) -> Payload:
        """The team's managers only. It goes for all members."""
        db, manager = info.context.db, info.context.user
        await team_messages.delete_team_message(db, manager, number_of(team_message, "TeamMessage", "team_message"))
        return Payload()
