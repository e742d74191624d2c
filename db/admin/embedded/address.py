"""How clients reach the socket, which lies in the cluster's private folder."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from psycopg import pq

from db.core.errors import SetupError

SUPERUSER = "postgres"
DATABASE = "mapledger"
PORT = 5432  # Only a part of the socket's name.
LONGEST_SOCKET_FOLDER = 100 - len(f"/.s.PGSQL.{PORT}")

# libpq takes from PG* variables whatever a URL leaves out, and those are meant for another server.
OVERRIDES = (
    "&hostaddr=&options=&client_encoding=UTF8&sslmode=disable&sslnegotiation=postgres"
    "&gssencmode=disable&channel_binding=disable&require_auth=&requirepeer=&target_session_attrs=any"
)


class Address:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        name = str(folder)
        # libpq reads a comma as the start of a second host.
        if name.isascii() and "," not in name and len(name) <= LONGEST_SOCKET_FOLDER:
            self.host = folder
        else:
            digest = hashlib.sha256(bytes(folder)).hexdigest()[:20]
            self.host = Path(f"/tmp/mapledger-{os.geteuid()}-{digest}")
        self.url = f"postgresql://{SUPERUSER}@/{DATABASE}?host={quote(str(self.host))}&port={PORT}"
        if any(variable.startswith("PG") for variable in os.environ):
            self.url += OVERRIDES

    def publish(self) -> None:
        """Makes the short link, if the folder's own path will not do for a socket."""
        if self.host == self.folder:
            return
        with suppress(FileExistsError):
            self.host.symlink_to(self.folder)
        if not self._link_is_ours():
            raise SetupError(f"{self.host} is in the way of the database's socket. Remove it.")

    def withdraw(self) -> None:
        if self._link_is_ours():
            self.host.unlink()

    def answers(self) -> bool:
        answer = pq.PGconn.ping(f"{self.url}&connect_timeout=5".encode())
        if answer == pq.Ping.NO_ATTEMPT:
            raise SetupError("A PG* environment variable, such as PGSERVICE, is invalid. Unset it.")
        return answer == pq.Ping.OK

    def _link_is_ours(self) -> bool:
        return (
            self.host != self.folder
            and self.host.is_symlink()
            and self.host.lstat().st_uid == os.geteuid()
            and self.host.readlink() == self.folder
        )
