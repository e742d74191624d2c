"""The way in to a user's own view."""

from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.viewer.types import Viewer


@object_type
class ViewerQueries:
    @field
    def viewer(self, info: Info) -> Viewer | None:
        """Null when not signed in."""
        session = info.context.session
        return Viewer.of(session) if session else None
