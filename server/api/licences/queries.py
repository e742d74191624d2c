"""Finding licences."""

from db.licences.licences import list_licences
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.paging import Connection, connection
from server.api.licences.types import Licence


@object_type
class LicenceQueries:
    @field
    async def licences(self, info: Info, first: int = 20, after: str | None = None) -> Connection[Licence]:
        """Oldest first."""
        return await connection(info, Licence.of, first, after, list_licences)
