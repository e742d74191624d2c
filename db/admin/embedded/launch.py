"""Starts PostgreSQL's programs, which refuse to run as root."""

import os
import pwd
import subprocess
from collections.abc import Sequence
from pathlib import Path

from db.admin.embedded.locks import inheritable_lock
from db.admin.embedded.programs import environment
from db.core.errors import SetupError

# Neither distributions nor systemd hand these out, and containers still map them.
SPARE_IDS = range(65520, 65530)
OWN_DESCRIPTORS = Path("/proc/self/fd")


def spare_id() -> int:
    """A user id with no account, so that no other daemon can signal PostgreSQL or look into it."""
    for candidate in SPARE_IDS:
        try:
            pwd.getpwuid(candidate)
        except KeyError:
            return candidate
    raise SetupError("No user id is free for PostgreSQL. Run Mapledger as an ordinary user.")


def hand_over(folder: Path, owner: int) -> None:
    # The folder itself comes last: its owner shows that the job was finished.
    for _, folders, files, parent in os.fwalk(folder):
        for name in folders + files:
            os.chown(name, owner, owner, dir_fd=parent, follow_symlinks=False)
    os.chown(folder, owner, owner)


def launch(prefix: Path, command: Sequence[str], *, data: Path, log: Path, lock: Path) -> subprocess.Popen[bytes]:
    """Runs a program on the folder `data`, as its owner. It and all its children hold `lock`."""
    as_root = os.geteuid() == 0
    if as_root and not OWN_DESCRIPTORS.exists():
        raise SetupError("As root, the embedded database needs Linux's /proc. Run it as an ordinary user.")
    owner = data.stat()
    folder = os.open(data, os.O_RDONLY | os.O_DIRECTORY)
    try:
        # Through the descriptor, the owner reaches this one folder even when those above it are closed.
        path = OWN_DESCRIPTORS / str(folder) if as_root else data
        with inheritable_lock(lock) as held, log.open("ab") as output:
            return subprocess.Popen(
                [prefix / "bin" / command[0], *command[1:]],
                env=environment(prefix) | {"PGDATA": str(path)},
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[folder, held],
                start_new_session=True,
                user=owner.st_uid if as_root else None,
                group=(owner.st_gid or owner.st_uid) if as_root else None,  # Never root's group.
                extra_groups=[] if as_root else None,
            )
    finally:
        os.close(folder)
