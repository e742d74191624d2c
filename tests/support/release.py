"""The release, run from its own source, and a client that speaks its schema to any version."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx
import pytest
from graphql import GraphQLSchema, build_schema, get_named_type

from tests.support.paths import CHECKOUT
from tests.support.servers import MAPLEDGER, environment

COMMIT = "1d6b349"
PUBLIC_URL = "http://maps.example.org"
"""Links start with it whatever port a server has. No request is sent there."""

# This checkout is installed under the same package names, so every process proves which ones it has.
_LAUNCHER = """
import sys
folder = sys.argv.pop(1)
sys.path.insert(0, folder)
import db, jobs, server
for package in db, jobs, server:
    assert list(package.__path__) == [f"{folder}/{package.__name__}"], f"{package} is not the release's"
from server.cli import main
main()
"""
# The parts of a mutation's payload that later work does not change.
_LASTING = {
    "userErrors": "{ code message }",
    "action": "{ id position kind at }",
    "project": "{ id number }",
    "task": "{ id number }",
    "tasks": "{ id number }",
    "steps": "{ name count error }",
    **dict.fromkeys(["changed", "token", "url"], ""),
    **dict.fromkeys(
        ["user", "request", "trigger", "locations", "message", "folder", "forum", "topic", "post"], "{ id }"
    ),
}


@dataclass
class Version:
    """One version's `mapledger` command."""

    command: list

    def run(self, database_url, *arguments):
        """What a command that succeeds prints."""
        command, env = [*self.command, *map(str, arguments)], _environment(database_url)
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=150)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    @contextmanager
    def serving(self, database_url, **settings):
        """An HTTP client for a server that runs jobs only when it is asked to."""
        command, env = [*self.command, "serve", "--port", "0", "--no-jobs"], _environment(database_url, **settings)
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                announced = re.search(r"(http://\S+)/graphql", process.stdout.readline())
                assert announced, "The server did not start."
                with httpx.Client(base_url=announced[1], timeout=60, trust_env=False) as http:
                    wait_until(lambda: http.get("/readyz").is_success, "The server is not ready.")
                    yield http
            finally:
                process.terminate()
                process.wait(60)


THIS_VERSION = Version([MAPLEDGER])


def wait_until(condition, failure):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, failure
        time.sleep(0.05)


def _environment(database_url, **settings):
    return environment(database_url=database_url, public_url=PUBLIC_URL, rate_limit=0, **settings)


def unpack_release(folder):
    """The release's command and its GraphQL schema."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if not shutil.which("git"):
        give_up("This test needs `git` on PATH, to get the release's source.")
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", COMMIT], capture_output=True)
    if archive.returncode:
        give_up(f"This test needs a clone that has commit {COMMIT}: {archive.stderr.decode().strip()}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    schema = build_schema((folder / "schema.graphql").read_text())
    return Version([sys.executable, "-c", _LAUNCHER, str(folder)]), schema


@dataclass
class Api:
    """Acts as people, by their names."""

    http: httpx.Client
    schema: GraphQLSchema
    credentials: dict = field(default_factory=lambda: {"anonymous": {}})
    """The headers that sign each person in."""
    keyed: list = field(default_factory=list)
    """Who called which mutation with which arguments, and the result, for each that takes a retry key."""

    def request(self, who, method, url, **options):
        response = self.http.request(method, url.removeprefix(PUBLIC_URL), headers=self.credentials[who], **options)
        self.http.cookies.clear()
        return response

    def post(self, who, query, variables=None):
        """Of an error's extensions it keeps what the release has, since a version may add more, as it may fields."""
        reply = self.request(who, "POST", "/graphql", json={"query": query, "variables": variables}).json()
        for error in reply.get("errors", ()):
            error["extensions"] = {name: error["extensions"].get(name) for name in ("code", "field")}
        return reply

    def ask(self, who, query, variables=None):
        reply = self.post(who, query, variables)
        assert "errors" not in reply, (who, query, reply["errors"])
        return reply["data"]

    def attempt(self, who, mutation, /, **arguments):
        """A mutation's payload, or its errors if it has none."""
        declared = self.schema.mutation_type.fields[mutation]
        variables = ", ".join(f"${name}: {declared.args[name].type}" for name in arguments)
        passed = ", ".join(f"{name}: ${name}" for name in arguments)
        fields = get_named_type(declared.type).fields
        selection = " ".join(f"{name} {inner}" for name, inner in _LASTING.items() if name in fields)
        query = f"mutation({variables}) {{ {mutation}({passed}) {{ {selection} }} }}"
        reply = self.post(who, query.replace("()", ""), arguments)
        return {"userErrors": reply["errors"]} if "errors" in reply else reply["data"][mutation]

    def do(self, who, mutation, /, **arguments):
        """The payload of a mutation that succeeds. It gets a retry key if it takes one."""
        if "key" in self.schema.mutation_type.fields[mutation].args:
            arguments["key"] = secrets.token_hex(8)
        result = self.attempt(who, mutation, **arguments)
        assert result["userErrors"] == [], (who, mutation, arguments, result["userErrors"])
        if "key" in arguments:
            self.keyed.append((who, mutation, arguments, result))
        return result

    def retry_all(self):
        return [self.attempt(who, mutation, **arguments) for who, mutation, arguments, _ in self.keyed]

    def run_jobs(self, *names):
        """How much they did."""
        steps = self.do("admin", "runJobs", tasks=names or None)["steps"]
        assert [step for step in steps if step["error"]] == []
        return sum(step["count"] for step in steps)

    def sign_in(self, name, response):
        """Keeps the session cookie that the response sets."""
        self.credentials[name] = {"Cookie": f"mapledger_session={response.cookies['mapledger_session']}"}
