"""The way in to the jobs."""

from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.jobs.types import Jobs, runner_for_admin


@object_type
class JobQueries:
    @field
    def jobs(self, info: Info) -> Jobs:
        """Admins only."""
        runner_for_admin(info)
        return Jobs()
