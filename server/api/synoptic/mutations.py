"""How the viewer wants their projects shown."""

from db.synoptic import preferences
from server.api.core.context import Info
from server.api.core.declare import object_type
from server.api.core.payloads import mutation
from server.api.synoptic.types import SynopticPayload


@object_type
class SynopticMutations:
    @mutation
    async def hide_in_synoptic(self, info: Info, project: int, hidden: bool) -> SynopticPayload:
        """Hides a project in your summary, or shows it again."""
        await preferences.hide_project(info.context.db, info.context.user, project, hidden=hidden, altogether=False)
        return SynopticPayload()

    @mutation
    async def hide_project(self, info: Info, project: int, hidden: bool) -> SynopticPayload:
        """Hides a project both in your summary and in `viewer.projects`, or shows it again."""
        await preferences.hide_project(info.context.db, info.context.user, project, hidden=hidden, altogether=True)
        return SynopticPayload()

    @mutation
    async def order_projects(self, info: Info, projects: list[int]) -> SynopticPayload:
        """Puts these projects first in your summary, in this order. An empty list goes back to the server's order."""
        await preferences.order_projects(info.context.db, info.context.user, projects)
        return SynopticPayload()
