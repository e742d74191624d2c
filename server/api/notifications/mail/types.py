"""Where and how often the viewer is sent their notifications."""

import strawberry

from db.notifications.mail import addresses, frequencies
from db.notifications.mail.frequencies import EmailFrequency
from db.notifications.notifications import NotificationKind
from server.api.core.context import Info
from server.api.core.declare import copied, doc, field, object_type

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
class ViewerMail:
    @field
    def email(self) -> EmailSettings:
        """Where and how often they are sent their notifications."""
        return EmailSettings()
