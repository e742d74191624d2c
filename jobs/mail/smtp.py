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
# Servers often hold back a refusal of the client or the sender until they are told the recipient.
_OUR_SETUP = re.compile(r"relay|sender|authenticat|verified", re.IGNORECASE)
# RFC 3463's codes for a mailbox that does not exist or takes no mail, and for a refusal by policy.
_MAILBOX_CODE = re.compile(r"[45]\.(1\.[1236]|2\.\d+)\b")
_POLICY_CODE = re.compile(r"[45]\.7\.\d")


class NotAccepted(Exception):
    """The server has turned down this mail, and may take others."""

    def __init__(self, reply: SMTPResponseException, address: str) -> None:
        # Errors are logged and stored, where an address could not be erased.
        words = re.sub(re.escape(address), "the address", reply.message, flags=re.IGNORECASE)
        super().__init__(f"{reply.code} {words}")
        passing = reply.code < 500 if isinstance(reply, SMTPDataError) else _POLICY_CODE.match(words)
        ours = _OUR_SETUP.search(words) and not _MAILBOX_CODE.match(words)
        self.blameless = bool(passing or ours)
        """The fault is not the recipient's or the mail's, so it waits until an operator has mended it."""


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
