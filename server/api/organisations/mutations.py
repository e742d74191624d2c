"""Changing organisations."""

from typing import cast

import strawberry

from db.organisations import organisations
from db.organisations.organisations import OrganisationSettings
from server.api.accounts.types import user_number
from server.api.core.context import Info
from server.api.core.declare import doc, given, input_type, object_type, optional
from server.api.core.payloads import Payload, mutation
from server.api.organisations.types import Organisation, find_organisation, organisation_number


@object_type
class OrganisationPayload(Payload):
    """The organisation as the mutation left it."""

    organisation: Organisation | None = doc("Null on a refusal.", default=None)


@input_type
class OrganisationChanges:
    """What is left out stays as it is."""

    name: str | None = optional("One line.")
    slug: str | None = optional("Addresses with the old one stop working.")
    description: str | None = optional("Markdown.")
    url: str | None = optional("Its own website. Empty for none.")


@object_type
class OrganisationMutations:
    @mutation
    async def create_organisation(
        self, info: Info, name: str, slug: str | None = None, description: str = "", url: str = ""
    ) -> OrganisationPayload:
        """Admins only. Without a slug, one is made from the name."""
        db, admin = info.context.db, info.context.user
        created = await organisations.create_organisation(db, admin, name, slug, description=description, url=url)
        return OrganisationPayload(organisation=Organisation.of(created))

    @mutation
    async def update_organisation(
        self, info: Info, organisation: strawberry.ID, changes: OrganisationChanges
    ) -> OrganisationPayload:
        """Its managers only."""
        user, number = info.context.user, organisation_number(organisation)
        await organisations.update_organisation(
            info.context.db, user, number, cast(OrganisationSettings, given(changes))
        )
        return OrganisationPayload(organisation=await find_organisation(info, number))

    @mutation
    async def set_organisation_manager(
        self, info: Info, organisation: strawberry.ID, user: strawberry.ID, manager: bool = True
    ) -> OrganisationPayload:
        """Its managers only. The user then manages all its projects and teams, or stops doing so."""
        actor, number = info.context.user, organisation_number(organisation)
        await organisations.set_manager(info.context.db, actor, number, user_number(user), manager)
        return OrganisationPayload(organisation=await find_organisation(info, number))

    @mutation
    async def delete_organisation(self, info: Info, organisation: strawberry.ID, confirm_name: str) -> Payload:
        """Admins only. Its teams go with it. Its projects stay, and none becomes more open."""
        db, admin = info.context.db, info.context.user
        await organisations.delete_organisation(db, admin, organisation_number(organisation), confirm_name)
        return Payload()
