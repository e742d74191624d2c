"""Servers whose logs can be read, and a PgBouncer to put in front of a database."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.servers import MAPLEDGER, environment


class Launched:
    def __init__(self, process, log):
        self.process = process
        self.log = log

    def address(self):
        """Waits for `serve` to announce itself."""
        announced = re.search(r"(http://\S+)/graphql", self.process.stdout.readline())
        assert announced, self.log.read_text()
        return announced[1]

    def records(self, message=None):
        records = map(json.loads, self.log.read_text().splitlines())
        return [record for record in records if message in (None, record["message"])]


@contextmanager
def launched(log, *arguments, **settings):
    """Returns at once, so that several can start at the same moment."""
    command, env = [MAPLEDGER, *map(str, arguments)], environment(**{"rate_limit": 0} | settings)
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True) as process,
    ):
        try:
            yield Launched(process, log)
        finally:
            process.terminate()
            process.wait(60)


async def scrape(admin):
    """A function that sums the samples with a name and some labels."""
    response = await admin.http.get(f"{admin.url}/metrics", headers=admin.headers | {"connection": "close"})
    assert response.status_code == 200, response.text
    samples = [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]

    def total(name, **labels):
        found = [s.value for s in samples if s.name == f"mapledger_{name}" and labels.items() <= s.labels.items()]
        return sum(found) if found else None

    total.text = response.text
    return total


@contextmanager
def pgbouncer(url, mode="transaction"):
    """The URL of the same database through it. Each transaction gets another session than the one before."""
    program = shutil.which("pgbouncer") or pytest.skip("This test needs `pgbouncer` on PATH.")
    with psycopg.connect(url) as connection:
        host, port, user, name = (getattr(connection.info, part) for part in ("host", "port", "user", "dbname"))
    with tempfile.TemporaryDirectory(prefix="mapledger-test-") as folder:
        Path(folder, "users").write_text(f'"{user}" "{conninfo_to_dict(url).get("password", "")}"\n')
        Path(folder, "ini").write_text(
            f"[databases]\n{name} = host={host} port={port}\n"
            f"[pgbouncer]\nunix_socket_dir = {folder}\nauth_type = scram-sha-256\nauth_file = {folder}/users\n"
            f"pool_mode = {mode}\ndefault_pool_size = 5\nserver_round_robin = 1\nmax_client_conn = 300\n"
        )
        options = {}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        pooled = make_conninfo(url, host=folder, port=6432)
        with subprocess.Popen([program, f"{folder}/ini"], **options) as process:
            try:
                while pq.PGconn.ping(pooled.encode()) != pq.Ping.OK:
                    assert process.poll() is None, "PgBouncer did not start"
                    time.sleep(0.05)
                yield pooled
            finally:
                process.kill()
