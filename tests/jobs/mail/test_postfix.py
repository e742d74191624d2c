"""A real Postfix on loopback. It has no queue manager and no delivery agent, so what it accepts goes nowhere."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import trustme
from aiosmtplib import SMTPException

from jobs.mail.messages import confirmation_mail
from jobs.mail.smtp import NotAccepted, mail_server
from jobs.settings import SmtpSettings

POSTFIX = Path("/usr/sbin/postfix")
SITE = "https://maps.example.org"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not POSTFIX.exists() or os.geteuid() != 0, reason="It needs Postfix, which only root can start."
    ),
]

_MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file_prefixes = {folder}
maillog_file = {folder}/log
myhostname = mail.example.net
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.0/8
mydestination = example.net
local_recipient_maps = inline:{{ann=yes}}
relocated_maps = inline:{{moved@example.net=elsewhere}}
alias_maps =
default_transport = discard
in_flow_delay = 0
smtpd_peername_lookup = no
smtpd_tls_chain_files = {folder}/chain.pem
smtpd_helo_restrictions = reject_invalid_helo_hostname, reject_non_fqdn_helo_hostname
"""
_HELPERS = """
cleanup unix n - n - 0 cleanup
rewrite unix - - n - - trivial-rewrite
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
tlsmgr unix - - n - 1 tlsmgr
postlog unix-dgram n - n - 1 postlogd
"""
# Each is a port with these settings, and part of what the refusal says.
FAULTS = {
    "helo": ("smtpd_helo_restrictions=reject", "554 5.7.1 <maps.example.org>: Helo command rejected"),
    "client": ("smtpd_client_restrictions=reject", "Client host rejected"),
    "sender": ("smtpd_sender_restrictions=reject", "554 5.7.1 <maps@example.net>: Sender address rejected"),
    "unknown sender": ("smtpd_reject_unlisted_sender=yes", "550 5.1.0 <maps@example.net>: Sender address rejected"),
    "relay": ("mynetworks=127.0.0.2", "454 4.7.1 <the address>: Relay access denied"),
    "login": ("smtpd_relay_restrictions=permit_sasl_authenticated,reject", "554 5.7.1 <the address>: Recipient"),
    "tls": ("smtpd_tls_security_level=encrypt", "Must issue a STARTTLS command first"),
    "size": ("message_size_limit=500", "552 5.3.4"),
    "configuration": ("smtpd_recipient_restrictions=misspelt", "451 4.3.5"),
}


@contextmanager
def running_postfix(folder, options):
    with ExitStack() as held:
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in options}
    (folder / "queue").mkdir()
    (folder / "main.cf").write_text(_MAIN.format(folder=folder))
    listeners = [f"127.0.0.1:{ports[name]} inet n - n - - smtpd -o {option}" for name, option in options.items()]
    (folder / "master.cf").write_text("\n".join(listeners) + _HELPERS)
    # It returns once the ports are open.
    subprocess.run([POSTFIX, "-c", folder, "start"], check=True)
    try:
        yield ports
    finally:
        subprocess.run([POSTFIX, "-c", folder, "stop"], check=True)


@pytest.fixture(scope="module")
def send():
    options = {name: option for name, (option, _) in FAULTS.items()} | {
        "sound": "smtpd_tls_security_level=may",
        "one name": "smtpd_helo_restrictions=check_helo_access,inline:{out.example.org=OK},reject",
    }
    # Postfix's own user must be able to enter the folder, which it cannot in pytest's.
    with tempfile.TemporaryDirectory(prefix="mapledger-postfix-") as name:
        folder, authority = Path(name), trustme.CA()
        folder.chmod(0o755)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "chain.pem")
        with running_postfix(folder, options) as ports:

            async def send(port, address="bo@example.com", site=SITE, **changes):
                given = {"host": "127.0.0.1", "port": ports[port], "security": "plain", "ca_file": folder / "ca.pem"}
                settings = SmtpSettings(sender="maps@example.net", **given | changes)
                async with mail_server(settings, site) as server:
                    await server.send(address, confirmation_mail(settings.sender, address, site, "secret", None))
                    return server.client.local_hostname

            yield send


async def test_a_strict_server_accepts_our_name(send):
    assert await send("sound", security="starttls") == "maps.example.org"
    for site in ("http://127.0.0.1:8000", "http://localhost", "http://[::1]"):
        assert await send("sound", site=site) == "example.net"
    assert await send("one name", helo_name="out.example.org") == "out.example.org"


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_of_the_set_up_is_not_the_recipients(send, fault):
    with pytest.raises(SMTPException if fault == "tls" else NotAccepted, match=FAULTS[fault][1]) as refusal:
        await send(fault)
    assert fault == "tls" or refusal.value.blameless


async def test_a_login_or_tls_that_is_not_offered_holds_all_mail(send):
    with pytest.raises(SMTPException, match="AUTH extension is not supported"):
        await send("sound", security="starttls", username="maps", password="sesame")
    with pytest.raises(SMTPException, match="STARTTLS extension not supported"):
        await send("helo", security="starttls")


@pytest.mark.parametrize(
    ("address", "reply"), [("nobody@example.net", "550 5.1.1"), ("moved@example.net", "550 5.1.6")]
)
async def test_a_missing_mailbox_is_the_recipients(send, address, reply):
    with pytest.raises(NotAccepted, match=reply) as refusal:
        await send("sound", address)
    assert not refusal.value.blameless
