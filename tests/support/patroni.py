"""The example of docs/cluster.md on loopback: three nodes, each with its own etcd, Patroni and PostgreSQL."""

import glob
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from tests.support.paths import CHECKOUT
from tests.support.postgres_server import signal_family, unprivileged_folder

_PORTS = ("postgres", "patroni", "etcd", "peer")


def _etcd_api(hosts):
    """Version 3 of etcd's API if the etcd on the PATH keeps leases through a freeze, and otherwise version 2."""
    printed = subprocess.check_output(["etcd", "--version"], text=True)
    version = tuple(map(int, re.search(r"(\d+)\.(\d+)\.(\d+)", printed).groups()))
    if (3, 4, 31) <= version < (3, 5) or version >= (3, 5, 13):
        return {"PATRONI_ETCD3_HOSTS": hosts}
    return {"ETCD_ENABLE_V2": "true", "PATRONI_ETCD_HOSTS": hosts}


class Node:
    def __init__(self, name, ports, folder, options):
        self.name, self.folder, self._options = name, folder, options
        self.address = {use: f"127.0.0.1:{port}" for use, port in zip(_PORTS, ports, strict=True)}
        self.log = Path(folder, "log")
        self._processes = []

    def start(self, nodes, password):
        programs = Path(max(glob.glob("/usr/share/postgresql/*/extension/postgis.control"))).parents[1].name
        etcd, peer = (f"http://{self.address[use]}" for use in ("etcd", "peer"))
        environment = {
            "PATH": f"/usr/lib/postgresql/{programs}/bin:{os.defpath}",
            "HOME": self.folder,
            "ETCD_NAME": self.name,
            "ETCD_DATA_DIR": f"{self.folder}/etcd",
            "ETCD_INITIAL_CLUSTER": ",".join(f"{node.name}=http://{node.address['peer']}" for node in nodes),
            "ETCD_LISTEN_PEER_URLS": peer,
            "ETCD_INITIAL_ADVERTISE_PEER_URLS": peer,
            "ETCD_LISTEN_CLIENT_URLS": etcd,
            "ETCD_ADVERTISE_CLIENT_URLS": etcd,
            "PATRONI_NAME": self.name,
            **_etcd_api(",".join(node.address["etcd"] for node in nodes)),
            "PATRONI_RESTAPI_LISTEN": self.address["patroni"],
            "PATRONI_RESTAPI_CONNECT_ADDRESS": self.address["patroni"],
            "PATRONI_POSTGRESQL_LISTEN": self.address["postgres"],
            "PATRONI_POSTGRESQL_CONNECT_ADDRESS": self.address["postgres"],
            "PATRONI_POSTGRESQL_DATA_DIR": f"{self.folder}/data",
            "PATRONI_SUPERUSER_USERNAME": "postgres",
            "PATRONI_SUPERUSER_PASSWORD": password,
            "PATRONI_REPLICATION_USERNAME": "replicator",
            "PATRONI_REPLICATION_PASSWORD": password,
        }
        configuration = shutil.copy(CHECKOUT / "docs/cluster/patroni.yml", self.folder)
        with self.log.open("a") as log:
            self._processes = [
                subprocess.Popen([shutil.which(name), *rest], env=environment, stdout=log, stderr=log, **self._options)
                for name, *rest in (["etcd"], ["patroni", configuration])
            ]

    def send(self, number):
        # PostgreSQL leaves Patroni's family as it starts.
        with suppress(FileNotFoundError, psutil.Error):
            pid = int(Path(self.folder, "data/postmaster.pid").read_text().split()[0])
            if Path(psutil.Process(pid).cwd()).is_relative_to(self.folder):
                signal_family(pid, number)
        for process in self._processes:
            signal_family(process.pid, number)

    def kill(self):
        self.send(signal.SIGKILL)
        while self._processes:
            self._processes.pop().wait()

    def ask(self, path, body=None):
        options = {"json": body, "timeout": 60 if body else 2, "trust_env": False}
        return httpx.request("POST" if body else "GET", f"http://{self.address['patroni']}{path}", **options)

    def ask_etcd(self, path, **body):
        answer = httpx.post(f"http://{self.address['etcd']}/v3/maintenance/{path}", json=body, trust_env=False)
        return answer.raise_for_status().json()


class Cluster:
    def __init__(self, nodes):
        self.nodes, self.password = nodes, secrets.token_hex()

    def url(self, nodes=None, database="mapledger", user="mapledger"):
        hosts = ",".join(node.address["postgres"] for node in nodes or self.nodes)
        return f"postgresql://{user}:{self.password}@{hosts}/{database}"

    def start(self, node):
        node.start(self.nodes, self.password)

    def let_lead_etcd(self, chosen):
        statuses = {node: node.ask_etcd("status") for node in self.nodes}
        for node, status in statuses.items():
            if node is not chosen and status["leader"] == status["header"]["member_id"]:
                node.ask_etcd("transfer-leadership", targetID=statuses[chosen]["header"]["member_id"])

    def whole(self):
        """Waits until every node is up and in its place, and gives the primary and its synchronous standby."""
        deadline, members = time.monotonic() + 180, None
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError, json.JSONDecodeError):
                members = self.nodes[0].ask("/cluster").json()["members"]
                roles = {each["role"]: each["name"] for each in members if each["state"] in ("running", "streaming")}
                if len(roles) == 3 and len({each.get("timeline") for each in members}) == 1:
                    by_name = {node.name: node for node in self.nodes}
                    return by_name[roles["leader"]], by_name[roles["sync_standby"]]
            time.sleep(0.5)
        raise AssertionError((members, [node.log.read_text()[-3000:] for node in self.nodes]))


@contextmanager
def patroni_cluster():
    if not (shutil.which("patroni") and shutil.which("etcd")):
        pytest.skip("This test needs Debian's patroni, python3-etcd, etcd-server and postgresql-postgis.")
    with ExitStack() as stack:
        with ExitStack() as held:
            sockets = [[held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in _PORTS] for _ in range(3)]
            ports = [[each.getsockname()[1] for each in own] for own in sockets]
        cluster = Cluster([Node(f"db{n + 1}", ports[n], *stack.enter_context(unprivileged_folder())) for n in range(3)])
        for node in cluster.nodes:
            stack.callback(node.kill)
            cluster.start(node)
        primary, _ = cluster.whole()
        with psycopg.connect(cluster.url([primary], "postgres", "postgres"), autocommit=True) as admin:
            admin.execute(f"CREATE ROLE mapledger LOGIN PASSWORD '{cluster.password}'")
            admin.execute("CREATE DATABASE mapledger OWNER mapledger")
        with psycopg.connect(cluster.url([primary], user="postgres")) as admin:
            admin.execute("CREATE EXTENSION postgis")
        yield cluster
