"""What every benchmark gets: fresh databases, server processes, progress and a stopwatch."""

import asyncio
import os
import platform
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from statistics import median
from subprocess import PIPE
from tempfile import TemporaryDirectory

import psutil
import psycopg

from db.admin.embedded import embedded_database
from db.admin.migrate import migrate
from db.core.engine import Database
from tests.support.databases import scratch_database
from tests.support.paths import CHECKOUT
from tests.support.servers import MAPLEDGER, Site, http_client, server_process


class Bench:
    def __init__(self, cluster_url, quick):
        self.cluster_url = cluster_url
        self.quick = quick
        self.current = ""
        self._started = time.monotonic()

    def sized(self, full, *, quick):
        return quick if self.quick else full

    def say(self, what):
        print(f"{time.monotonic() - self._started:5.0f} s  {self.current}: {what}", file=sys.stderr, flush=True)

    @asynccontextmanager
    async def database(self):
        with scratch_database(self.cluster_url) as url:
            migrate(url)
            database = Database(url)
            try:
                yield database
            finally:
                await database.close()

    def describe(self):
        with psycopg.connect(self.cluster_url) as connection:
            version, fsync, commit = (
                connection.execute(f"SHOW {name}").fetchone()[0]
                for name in ("server_version", "fsync", "synchronous_commit")
            )
        return (
            f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
            f"{psutil.virtual_memory().total / 2**30:.0f} GiB; Python {platform.python_version()}; "
            f"PostgreSQL {version} with fsync {fsync} and synchronous_commit {commit}."
        )


@contextmanager
def open_bench(quick):
    with ExitStack() as stack:
        if not (url := os.environ.get("MAPLEDGER_TEST_DATABASE_URL")):
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="mapledger-bench-")))
            url = stack.enter_context(embedded_database(folder / "data"))
        yield Bench(url, quick)


@asynccontextmanager
async def serving(database, database_url=None, *arguments, program=(MAPLEDGER,)):
    """One `mapledger serve` process with no rate limit, as its site and its psutil.Process."""
    # In threads, because the server may reach its database through a relay on this event loop.
    server = server_process(*arguments, program=program, database_url=database_url or database.url)
    async with AsyncExitStack() as stack:
        process = await asyncio.to_thread(server.__enter__)
        stack.push_async_callback(asyncio.to_thread, server.__exit__, None, None, None)
        http = await stack.enter_async_context(http_client())
        yield Site(process.url, database, http), psutil.Process(process.pid)


@asynccontextmanager
async def program(module, *arguments):
    """A module of the benchmarks in a process of its own, with pipes for its input and output."""
    command = (sys.executable, "-m", module.__name__, *map(str, arguments))
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, cwd=CHECKOUT)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


def in_turns(contenders, lap):
    """Each lap starts with the next contender, so that none always goes first."""
    order = list(contenders)
    first = lap % len(order)
    return order[first:] + order[:first]


class Stopwatch:
    def __init__(self):
        self.laps = defaultdict(list)

    async def time(self, name, pending):
        start = time.perf_counter()
        result = await pending
        self.laps[name].append(time.perf_counter() - start)
        return result

    def median(self, name):
        """In seconds."""
        return median(self.laps[name])
