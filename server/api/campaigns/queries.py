"""Finding campaigns."""

from db.projects.campaigns.campaigns import find_campaign, list_campaigns
from server.api.campaigns.types import Campaign
from server.api.core.context import Info
from server.api.core.declare import field, object_type
from server.api.core.paging import Connection, connection


@object_type
class CampaignQueries:
    @field
    async def campaign(self, info: Info, slug: str) -> Campaign | None:
        """Null when there is none of that slug."""
        found = await info.context.read(find_campaign, slug)
        return Campaign.of(found) if found else None

    @field
    async def campaigns(
        self, info: Info, search: str | None = None, first: int = 20, after: str | None = None
    ) -> Connection[Campaign]:
        """Newest first. Every word of `search` must stand in the name or the slug."""
        return await connection(info, Campaign.of, first, after, list_campaigns, search)
