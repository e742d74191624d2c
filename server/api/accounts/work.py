"""How much a user has done."""

import strawberry

from db.reports import statistics
from server.api.core.context import Info
from server.api.core.declare import copied, doc, field, object_type, priced
from server.api.core.links import ProjectLink, load_project
from server.api.core.paging import Connection, connection


@object_type
class Effort:
    """What someone did. Undone outcomes and a manager's bulk changes earn nothing."""

    mapped: int = doc("How often they finished a task or marked one unmappable.")
    checked: int = doc("Their verdicts, good or bad.")
    sent_back: int = doc("Bad verdicts on what they mapped.")
    seconds_mapping: float = doc("The time in which they held a mapping lock that has ended.")
    seconds_checking: float = doc("The same for checking. A batch counts once.")


@object_type
class ProjectWork:
    """What a user has done in one project."""

    project_number: strawberry.Private[int]
    effort: Effort = doc("What they did.")

    @classmethod
    def of(cls, record: statistics.Contribution) -> "ProjectWork":
        return cls(project_number=record.project, effort=copied(Effort, record.effort))

    @field
    async def project(self, info: Info) -> ProjectLink:
        """Where they did it."""
        return await load_project(info, self.project_number)


@object_type
class UserWork:
    """A user's work in the projects that the viewer may see. It lags like `Task.statistics`."""

    user: strawberry.Private[int]

    @priced(cost=20)
    async def total(self, info: Info) -> Effort:
        """The sum over those projects."""
        return copied(Effort, await info.context.get(statistics.get_efforts, self.user, info.context.viewer))

    @field
    async def by_project(self, info: Info, first: int = 20, after: str | None = None) -> Connection[ProjectWork]:
        """Newest project first."""
        listing = statistics.list_user_contributions
        return await connection(info, ProjectWork.of, first, after, listing, info.context.viewer, parent=self.user)
