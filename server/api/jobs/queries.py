"""The way in to the jobs."""

from db.accounts.users import acts_as_admin
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.jobs.types import Jobs


@object_type
class JobQueries:
    @field
    def jobs(self, info: Info) -> Jobs:
        """Its lists are empty unless the viewer is an admin."""
        session = info.context.session
        return Jobs(shown=bool(session and acts_as_admin(session.user)))
