"""The GraphQL over HTTP audits of the graphql-http package, against a real server."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.servers import server_process

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(shutil.which("npm") is None, reason="The audit needs Node and `npm` on PATH."),
]


def test_every_audit_passes(database_url, tmp_path):
    packages = ["graphql-http@1.23.1", "graphql@16.16.0"]
    subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", tmp_path, *packages], check=True)
    script = shutil.copy(Path(__file__).with_name("http_audit.mjs"), tmp_path)

    with server_process(database_url=database_url) as server:
        results = json.loads(subprocess.check_output(["node", script, f"{server.url}/graphql"]))

    assert [result for result in results if result["status"] != "ok"] == []
    assert len(results) == 61
