"""The two mails, each in text and HTML. No header holds anything that a user wrote, but for the address."""

from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid, parseaddr
from uuid import UUID

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from db.notifications.mail.addresses import LINK_HOURS
from db.notifications.mail.outbox import Digest

CONFIRM_PATH = "/email/confirm"
UNSUBSCRIBE_PATH = "/email/unsubscribe"

_TEMPLATES = Environment(
    loader=PackageLoader("jobs.mail"), autoescape=select_autoescape(), undefined=StrictUndefined, trim_blocks=True
)
# At the usual width a long List-Unsubscribe is folded into encoded words, which mail programs do not read.
_UNFOLDED = SMTP.clone(max_line_length=998)


def confirmation_mail(sender: str, address: str, site: str, secret: str) -> bytes:
    headers = {"Subject": "Confirm your address for Mapledger"}
    link = f"{site}{CONFIRM_PATH}/{secret}"
    return _mail(sender, address, headers, "confirmation", site=site, link=link, hours=LINK_HOURS)


def digest_mail(sender: str, address: str, site: str, digest: Digest, key: UUID) -> bytes:
    count, link = len(digest.notifications), f"{site}{UNSUBSCRIBE_PATH}/{key}"
    headers = {
        "Subject": f"{count:,} new notification{'' if count == 1 else 's'} in Mapledger",
        "List-Unsubscribe": f"<{link}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }
    more = count - len(digest.lines)
    return _mail(sender, address, headers, "digest", site=site, lines=digest.lines, more=more, unsubscribe=link)


def _mail(sender: str, address: str, headers: dict[str, str], template: str, **values: object) -> bytes:
    name, mailbox = parseaddr(sender)
    message = EmailMessage(SMTP)
    message["From"] = Address(name or "Mapledger", addr_spec=mailbox)
    message["To"] = Address(addr_spec=address)
    message["Date"] = datetime.now(UTC)
    message["Message-ID"] = make_msgid(domain=mailbox.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    for header, value in headers.items():
        message[header] = value
    text, html = (_TEMPLATES.get_template(f"{template}.{ending}").render(values) for ending in ("txt", "html"))
    message.set_content(text, cte="quoted-printable")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    return message.as_bytes(policy=_UNFOLDED)
