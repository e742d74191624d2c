"""A mail server and an OpenStreetMap on loopback, for the release to talk to."""

import email
import email.policy
import json
import re
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.release import PUBLIC_URL

BUSY = "busy@example.org"
"""The first mail to it is put off."""


class Inbox:
    def __init__(self):
        self.mails, self.was_busy = [], False

    async def handle_DATA(self, server, session, envelope):
        if envelope.rcpt_tos == [BUSY] and not self.was_busy:
            self.was_busy = True
            return "451 4.3.0 Try again later"
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mails.append((envelope.rcpt_tos[0], message.get_body(["plain"]).get_content()))
        return "250 OK"

    def link(self, address, word):
        """The newest link with this word in it that the address was sent."""
        texts = " ".join(text for recipient, text in self.mails if recipient == address)
        return re.findall(rf"{re.escape(PUBLIC_URL)}\S*{word}\S*", texts)[-1]


class _OpenStreetMap(BaseHTTPRequestHandler):
    """One reply serves both as the access token and as the user's details."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = {"access_token": "a", "token_type": "Bearer", "user": {"id": 77, "display_name": "Osmo"}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def running_peers():
    """The inbox, and the settings that point a server at both."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    smtp = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port)
    with ThreadingHTTPServer(("127.0.0.1", 0), _OpenStreetMap) as osm:
        settings = {
            "smtp__host": "127.0.0.1",
            "smtp__port": port,
            "smtp__security": "plain",
            "smtp__sender": "maps@example.org",
            "osm_url": f"http://127.0.0.1:{osm.server_port}",
            "osm_client_id": "mapledger",
        }
        smtp.start()
        threading.Thread(target=osm.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield inbox, settings
        finally:
            osm.shutdown()
            smtp.stop()
