"""Talking to the mail server, and telling its faults from a refusal of one mail."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parseaddr

from aiosmtplib import SMTP, SMTPDataError, SMTPException, SMTPRecipientsRefused, SMTPResponseException

from jobs.settings import SmtpSettings

_TIMEOUT_SECONDS = 60
# "Closing down" and "sign in first" can answer any command, and say nothing about the recipient.
_SERVER_FAULTS = (421, 530)


class NotAccepted(Exception):
    """The server has turned down this mail, and may take others."""

    def __init__(self, reply: SMTPResponseException, address: str) -> None:
        # Errors are logged and stored, where an address could not be erased.
        super().__init__(f"{reply.code} {re.sub(re.escape(address), 'the address', reply.message, flags=re.I)}")
        self.server_busy = isinstance(reply, SMTPDataError) and reply.code < 500


class MailServer:
    """Connects when there is something to send."""

    def __init__(self, settings: SmtpSettings) -> None:
        self._settings = settings
        self.client = SMTP(
            hostname=settings.host,
            port=settings.port,
            username=settings.username,
            password=settings.password.get_secret_value() if settings.password else None,
            use_tls=settings.security == "tls",
            start_tls=settings.security == "starttls",
            timeout=_TIMEOUT_SECONDS,
        )

    async def send(self, address: str, message: bytes) -> None:
        """Any error but NotAccepted is the server's, or the settings'."""
        if not self.client.is_connected:
            self.client.close()
            trust = await asyncio.to_thread(ssl.create_default_context, cafile=self._settings.ca_file)
            await self.client.connect(tls_context=trust)
        try:
            await self.client.sendmail(parseaddr(self._settings.sender)[1], [address], message)
        except (SMTPRecipientsRefused, SMTPDataError) as error:
            reply = error.recipients[0] if isinstance(error, SMTPRecipientsRefused) else error
            refusal = NotAccepted(reply, address)
            raise (SMTPException(str(refusal)) if reply.code in _SERVER_FAULTS else refusal) from None


@asynccontextmanager
async def mail_server(settings: SmtpSettings) -> AsyncIterator[MailServer]:
    server = MailServer(settings)
    try:
        yield server
        with suppress(SMTPException):
            await server.client.quit()
    finally:
        server.client.close()
