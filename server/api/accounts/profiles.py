"""What a user is in and has done, as far as the viewer may see it."""

import strawberry

from db.access.organisations import TeamStatus
from db.accounts import users
from db.organisations.teams import list_user_teams
from db.projects.members import list_user_projects
from db.reports.statistics import get_unlisted
from server.api.accounts.work import UserWork
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.links import ProjectLink, TeamLink, presenter
from server.api.core.paging import Connection, connection


@object_type
class UserProfile:
    record: strawberry.Private[users.User]

    @field
    async def teams(self, info: Info, first: int = 20, after: str | None = None) -> Connection[TeamLink]:
        """Those that they are a member of and that the viewer may see, oldest first."""
        chosen = (info.context.viewer, TeamStatus.MEMBER)
        return await connection(info, presenter("Team"), first, after, list_user_teams, *chosen, parent=self.record.id)

    @field
    async def projects(self, info: Info, first: int = 20, after: str | None = None) -> Connection[ProjectLink]:
        """Those that they are a member of and that the viewer may see, newest first."""
        viewer, user = info.context.viewer, self.record.id
        return await connection(info, presenter("Project"), first, after, list_user_projects, viewer, parent=user)

    @field
    async def work(self, info: Info) -> UserWork | None:
        """Null for everyone else if they have opted out of statistics, or have been anonymised."""
        user = self.record
        if user.id != info.context.viewer and await info.context.find(get_unlisted, user.id):
            return None
        return UserWork(user=user.id)
