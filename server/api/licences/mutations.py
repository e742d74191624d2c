"""Writing and accepting licences."""

from typing import cast

import strawberry

from db.licences import licences
from db.licences.licences import LicenceSettings
from server.api.core.context import Info
from server.api.core.declare import doc, given, input_type, object_type, optional
from server.api.core.ids import number_of
from server.api.core.payloads import Payload, mutation
from server.api.licences.types import Licence


@object_type
class LicencePayload(Payload):
    """The licence as the mutation left it."""

    licence: Licence | None = doc("Null on a refusal.", default=None)


@input_type
class LicenceChanges:
    """What is left out stays as it is."""

    name: str | None = optional("One line.")
    text: str | None = optional("Everyone has to accept a new text again, and loses their locks in its projects.")


def _number(licence: strawberry.ID) -> int:
    return number_of(licence, "Licence", "licence")


@object_type
class LicenceMutations:
    @mutation
    async def create_licence(self, info: Info, name: str, text: str) -> LicencePayload:
        """Admins only. Any project's managers can then choose it."""
        created = await licences.create_licence(info.context.db, info.context.user, name, text)
        return LicencePayload(licence=Licence.of(created))

    @mutation
    async def update_licence(self, info: Info, licence: strawberry.ID, changes: LicenceChanges) -> LicencePayload:
        """Admins only."""
        db, admin = info.context.db, info.context.user
        changed = await licences.update_licence(db, admin, _number(licence), cast(LicenceSettings, given(changes)))
        return LicencePayload(licence=Licence.of(changed))

    @mutation
    async def delete_licence(self, info: Info, licence: strawberry.ID) -> Payload:
        """Admins only. It is refused while a project has the licence."""
        await licences.delete_licence(info.context.db, info.context.user, _number(licence))
        return Payload()

    @mutation
    async def accept_licence(self, info: Info, licence: strawberry.ID, version: int | None = None) -> LicencePayload:
        """For all its projects. With the `version` that you have read, it is refused if the text has changed since."""
        accepted = await licences.accept_licence(info.context.db, info.context.user, _number(licence), version)
        return LicencePayload(licence=Licence.of(accepted))
