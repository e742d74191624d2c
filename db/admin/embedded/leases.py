"""Shares a cluster between processes: the first starts it, each watches it, the last stops it."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from db.admin.embedded.address import Address
from db.admin.embedded.cluster import Cluster, data_folder
from db.admin.embedded.locks import is_held, locked, open_lock
from db.core.errors import SetupError

WATCH_SECONDS = 0.5
RETRY_SECONDS = 5.0

logger = logging.getLogger(__name__)


def default_data_dir() -> Path:
    # The system's *data* folder follows XDG_DATA_DIRS, which differs from one login to the next.
    if os.geteuid() == 0:
        return platformdirs.site_state_path("mapledger")
    return platformdirs.user_data_path("mapledger")


@contextmanager
def embedded_database(data_dir: Path) -> Iterator[str]:
    """Keeps the folder's PostgreSQL running, and yields a superuser's URL of its database."""
    with ExitStack() as stack:
        with _explaining_os_errors(data_dir):
            home = _home(data_dir)
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            cluster = stack.enter_context(closing(Cluster(home)))
            # Whoever starts, stops, joins or leaves has the turn; whoever uses the cluster has a lease.
            turn = stack.enter_context(open_lock(home / "turn.lock"))
            lease = stack.enter_context(open_lock(home / "leases.lock"))
            stack.callback(_stop_if_unused, cluster, turn, lease)
            with locked(turn):
                stack.enter_context(locked(lease, shared=True))
                cluster.create_if_missing()
                cluster.trim_log()
                cluster.ensure_running()
        stack.enter_context(_watching(cluster, turn))
        yield cluster.address.url


def running_url(data_dir: Path) -> str | None:
    """The URL of the folder's database, if it accepts connections now."""
    with _explaining_os_errors(data_dir):
        data = data_folder(_home(data_dir))
        if not (data / "postmaster.pid").exists():
            return None
        address = Address(data)
        address.publish()
        return address.url if address.answers() else None


def has_database(data_dir: Path) -> bool:
    return data_folder(_home(data_dir)).exists()


def _home(data_dir: Path) -> Path:
    return data_dir.expanduser().resolve() / "postgres"


@contextmanager
def _explaining_os_errors(data_dir: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"Cannot run the database in {data_dir}: {error}. Run this as the folder's owner, "
            "or set MAPLEDGER_DATA_DIR to a folder that you can write to, on a disk with free space."
        ) from error


def _stop_if_unused(cluster: Cluster, turn: BinaryIO, lease: BinaryIO) -> None:
    with _explaining_os_errors(cluster.home.parent), locked(turn):
        if not is_held(lease):
            cluster.stop()


@contextmanager
def _watching(cluster: Cluster, turn: BinaryIO) -> Iterator[None]:
    leaving = threading.Event()

    def watch() -> None:
        while not leaving.wait(WATCH_SECONDS):
            try:
                _look_after(cluster, turn)
            except (SetupError, OSError) as error:
                logger.error("The embedded database needs attention: %s", error)
                leaving.wait(RETRY_SECONDS)

    watcher = threading.Thread(target=watch, name="postgres-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        leaving.set()
        watcher.join()


def _look_after(cluster: Cluster, turn: BinaryIO) -> None:
    cluster.address.publish()  # Cleaners of /tmp remove old links.
    if cluster.log_is_overgrown():
        with locked(turn):
            cluster.trim_log()
    if cluster.postmaster() is None:
        logger.warning("The embedded PostgreSQL has stopped. Starting it again.")
        with locked(turn):
            cluster.ensure_running()
