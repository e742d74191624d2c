"""Changing campaigns."""

from typing import cast

import strawberry

from db.projects.campaigns import campaigns
from db.projects.campaigns.campaigns import CampaignSettings
from server.api.campaigns.types import Campaign, campaign_number, find_campaign
from server.api.core.context import Info
from server.api.core.declare import doc, given, input_type, object_type, optional
from server.api.core.payloads import Payload, mutation


@object_type
class CampaignPayload(Payload):
    """The campaign as the mutation left it."""

    campaign: Campaign | None = doc("Null on a refusal.", default=None)


@input_type
class CampaignChanges:
    """What is left out stays as it is."""

    name: str | None = optional("One line.")
    slug: str | None = optional("Addresses with the old one stop working.")
    description: str | None = optional("Markdown.")


@object_type
class CampaignMutations:
    @mutation
    async def create_campaign(
        self, info: Info, name: str, slug: str | None = None, description: str = ""
    ) -> CampaignPayload:
        """For admins and the managers of any organisation. Without a slug, one is made from the name."""
        db, user = info.context.db, info.context.user
        created = await campaigns.create_campaign(db, user, name, slug, description=description)
        return CampaignPayload(campaign=Campaign.of(created))

    @mutation
    async def update_campaign(self, info: Info, campaign: strawberry.ID, changes: CampaignChanges) -> CampaignPayload:
        """Its creator and admins only."""
        user, number = info.context.user, campaign_number(campaign)
        await campaigns.update_campaign(info.context.db, user, number, cast(CampaignSettings, given(changes)))
        return CampaignPayload(campaign=await find_campaign(info, number))

    @mutation
    async def set_campaign_project(
        self, info: Info, campaign: strawberry.ID, project: int, included: bool = True
    ) -> CampaignPayload:
        """A project's managers put it in or take it out. The campaign's creator can take out any that they see."""
        user, number = info.context.user, campaign_number(campaign)
        await campaigns.set_campaign_project(info.context.db, user, number, project, included)
        return CampaignPayload(campaign=await find_campaign(info, number))

    @mutation
    async def delete_campaign(self, info: Info, campaign: strawberry.ID, confirm_name: str) -> Payload:
        """Its creator and admins only. Its projects stay as they are."""
        await campaigns.delete_campaign(info.context.db, info.context.user, campaign_number(campaign), confirm_name)
        return Payload()
