"""Setting where and how often one is sent notifications."""

from db.notifications.mail import addresses, frequencies
from db.notifications.mail.frequencies import EmailFrequency
from db.notifications.notifications import NotificationKind
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.payloads import Payload, mutation
from server.api.notifications.mail.types import EmailSettings


@object_type
class EmailPayload(Payload):
    """The viewer's email settings as the mutation left them."""

    email: EmailSettings | None = doc("Null on a refusal.", default=None)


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
