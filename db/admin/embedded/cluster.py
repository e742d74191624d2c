"""One PostgreSQL cluster: creating, starting and stopping it. Callers take turns (see leases)."""

import os
import pwd
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from db.admin.embedded.address import DATABASE, PORT, SUPERUSER, Address
from db.admin.embedded.launch import hand_over, launch, spare_id
from db.admin.embedded.locks import is_held, open_lock
from db.admin.embedded.programs import POSTGRES_MAJOR, installed_programs
from db.core.errors import SetupError

START_SECONDS = 300  # Recovery after a crash can take long.
STOP_SECONDS = 60
QUIT_SECONDS = 5
LOG_BYTES = 5_000_000

INITDB = [
    "initdb",
    f"--username={SUPERUSER}",
    "--auth-local=trust",  # Only the folder's owner can reach the socket.
    "--auth-host=reject",
    "--encoding=UTF8",
    # The built-in locale knows Unicode's cases, and no system update can change an index's order.
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--no-instructions",
    "--set=max_connections=200",
    "--set=shared_buffers=256MB",
    "--set=timezone=UTC",
    "--set=log_timezone=UTC",
    "--set=jit=off",
]
SERVE = [
    "postgres",
    "--listen_addresses=",
    "--unix_socket_directories=.",
    "--unix_socket_permissions=0700",
    f"--port={PORT}",
]


def data_folder(home: Path) -> Path:
    return home / "data"


class Cluster:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.data = data_folder(home)
        self.log = home / "postgres.log"
        self.address = Address(self.data)
        # Every PostgreSQL process inherits this lock, so it is free exactly when none is left.
        self._running_path = home / "running.lock"
        self._running = open_lock(self._running_path)
        # Each of them shows this name in its command line, which tells it from a reused process id.
        identity = os.fstat(self._running.fileno())
        self._name = f"mapledger-{identity.st_dev}-{identity.st_ino}-db"

    def close(self) -> None:
        self._running.close()

    def create_if_missing(self) -> None:
        if self.data.exists():
            return
        programs = installed_programs()
        self._end_strays()
        draft = self.home / "unfinished"
        if draft.exists():
            shutil.rmtree(draft)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            # Unlike the server, these two programs insist on a user who has a name.
            hand_over(draft, pwd.getpwnam("nobody").pw_uid)
        for command, script in (
            (INITDB, ""),
            (["postgres", "--single", "--exit_on_error=on", "postgres"], f"CREATE DATABASE {DATABASE}\n"),
        ):
            process = launch(programs, command, data=draft, log=self.log, lock=self._running_path)
            process.communicate(script.encode())
            if process.returncode:
                raise self._failure("could not create its data folder")
        if os.geteuid() == 0:
            hand_over(draft, spare_id())
        draft.rename(self.data)
        home = os.open(self.home, os.O_RDONLY)
        try:
            os.fsync(home)
        finally:
            os.close(home)

    def ensure_running(self) -> None:
        self.address.publish()
        deadline = time.monotonic() + START_SECONDS
        started: subprocess.Popen[bytes] | None = None
        while not self.address.answers():
            if started is None and self.postmaster() is None:
                started = self._start()
            elif started is not None and started.returncode is not None:
                raise self._failure("could not start")
            elif time.monotonic() > deadline:
                raise self._failure(f"did not answer within {START_SECONDS} seconds")
            time.sleep(0.02)

    def stop(self) -> None:
        if postmaster := self.postmaster():
            with suppress(psutil.NoSuchProcess):
                postmaster.send_signal(signal.SIGINT)  # PostgreSQL's "fast" shutdown.
            _wait_until(lambda: not self._is_ours(postmaster), STOP_SECONDS)
        self._end_strays()
        self.address.withdraw()

    def postmaster(self) -> psutil.Process | None:
        process = self._named_by_pid_file()
        return process if process and self._is_ours(process) else None

    def trim_log(self) -> None:
        """Keeps the newest part of an overgrown log. PostgreSQL appends, so it follows the cut."""
        if self.log_is_overgrown():
            self.log.with_suffix(".log.old").write_bytes(self._log_end(LOG_BYTES))
            os.truncate(self.log, 0)

    def log_is_overgrown(self) -> bool:
        return self.log.exists() and self.log.stat().st_size > LOG_BYTES

    def _start(self) -> subprocess.Popen[bytes]:
        version = (self.data / "PG_VERSION").read_text().strip()
        if version != POSTGRES_MAJOR:
            raise SetupError(
                f"{self.data} belongs to PostgreSQL {version}, but this Mapledger runs {POSTGRES_MAJOR}. "
                "Dump it with the Mapledger that made it and restore it into a new MAPLEDGER_DATA_DIR."
            )
        programs = installed_programs()
        self._end_strays()
        self._refuse_foreign_server()
        # PostgreSQL would believe these if another process has since been given the id that they name.
        for stale in ("postmaster.pid", f".s.PGSQL.{PORT}.lock"):
            (self.data / stale).unlink(missing_ok=True)
        if self.data.stat().st_uid == 0:  # As after root restores a copy.
            hand_over(self.data, spare_id())
        self.data.chmod(0o700)
        command = [*SERVE, f"--cluster_name={self._name}"]
        process = launch(programs, command, data=self.data, log=self.log, lock=self._running_path)
        threading.Thread(target=process.communicate, name="postgres-reaper", daemon=True).start()
        return process

    def _named_by_pid_file(self) -> psutil.Process | None:
        try:
            # A single-user server writes its id as a negative number.
            return psutil.Process(abs(int((self.data / "postmaster.pid").read_bytes().split(b"\n")[0])))
        except (FileNotFoundError, ValueError, psutil.NoSuchProcess):
            return None

    def _refuse_foreign_server(self) -> None:
        process = self._named_by_pid_file()
        with suppress(psutil.Error):
            if process and process.name() == "postgres" and Path(process.cwd()) == self.data:
                raise SetupError(
                    f"A PostgreSQL that Mapledger did not start (process {process.pid}) is using "
                    f"{self.data}. Stop it and try again."
                )

    def _is_ours(self, process: psutil.Process) -> bool:
        try:
            command = " ".join(process.cmdline())
        except psutil.Error:
            return False
        return command.startswith(f"postgres: {self._name}:") or command.endswith(f"--cluster_name={self._name}")

    def _end_strays(self) -> None:
        """Ends what a killed postmaster left behind, and waits for an abandoned initdb."""
        for order, patience in ((signal.SIGQUIT, QUIT_SECONDS), (signal.SIGKILL, STOP_SECONDS)):
            if not is_held(self._running):
                return
            for process in filter(self._is_ours, psutil.process_iter()):
                with suppress(psutil.Error):
                    process.send_signal(order)
            _wait_until(lambda: not is_held(self._running), patience)
        if is_held(self._running):
            raise SetupError(f"A process that holds {self._running_path} does not end. End it and try again.")

    def _log_end(self, size: int) -> bytes:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - size))
            return log.read(size)

    def _failure(self, what: str) -> SetupError:
        lines = self._log_end(4000).decode(errors="replace").strip().splitlines()[-10:]
        return SetupError("\n".join([f"PostgreSQL {what}. Fix the cause at the end of {self.log}:", *lines]))


def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
