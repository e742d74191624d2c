"""Where and how often the viewer is sent their notifications."""

import strawberry

from db.mail import addresses, frequencies
from db.mail.frequencies import EmailFrequency
from db.notifications.notifications import NotificationKind
from server.api.context import Info
from server.api.declare import copied, doc, field, object_type
from server.api.payloads import Payload, mutation

strawberry.enum(EmailFrequency, description="How long notifications are gathered before they are sent as one email.")


@object_type
class EmailAddress:
    """The viewer's address. Nobody else can read it."""

    address: str = doc("Where emails go.")
    confirmed: bool = doc("Until it is, it gets only the confirmation link.")
    refused: bool = doc("Whether the mail server refused the last email to it.")


@object_type
class EmailPreference:
    """How often one kind of notification is sent."""

    kind: NotificationKind = doc("The kind.")
    frequency: EmailFrequency = doc("HOURLY, unless the viewer has chosen another.")


@object_type
class EmailSettings:
    """Where and how often the viewer is sent their notifications."""

    @field
    def available(self, info: Info) -> bool:
        """Whether this server sends email."""
        return info.context.services.settings.smtp is not None

    @field
    async def address(self, info: Info) -> EmailAddress | None:
        """Null if they have set none."""
        found = await info.context.find(addresses.get_addresses, info.context.user.id)
        return copied(EmailAddress, found) if found else None

    @field
    async def preferences(self, info: Info) -> list[EmailPreference]:
        """One for each kind of notification."""
        chosen = await info.context.get(frequencies.get_frequencies, info.context.user.id)
        return [EmailPreference(kind=kind, frequency=frequency) for kind, frequency in chosen.items()]


@object_type
class EmailPayload(Payload):
    """The viewer's email settings as the mutation left them."""

    email: EmailSettings | None = doc("Null on a refusal.", default=None)


@object_type
class ViewerMail:
    @field
    def email(self) -> EmailSettings:
        """Where and how often they are sent their notifications."""
        return EmailSettings()


@object_type
class MailMutations:
    @mutation
    async def set_email_address(self, info: Info, address: str) -> EmailPayload:
        """Replaces your address, and sends the new one a link. It gets notifications once you have confirmed it."""
        can_send = info.context.services.settings.smtp is not None
        await addresses.set_address(info.context.db, info.context.user, address, can_send=can_send)
        return EmailPayload(email=EmailSettings())

    @mutation
    async def remove_email_address(self, info: Info) -> EmailPayload:
        """Nothing more is sent to it, not even what is waiting."""
        await addresses.remove_address(info.context.db, info.context.user)
        return EmailPayload(email=EmailSettings())

    @mutation
    async def set_email_frequency(
        self, info: Info, frequency: EmailFrequency, kinds: list[NotificationKind] | None = None
    ) -> EmailPayload:
        """For these kinds of notification, or by default for all."""
        await frequencies.set_frequency(info.context.db, info.context.user, kinds, frequency)
        return EmailPayload(email=EmailSettings())
