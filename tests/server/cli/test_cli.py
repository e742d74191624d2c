import re
import socket
import subprocess
import sys
import tomllib

import psutil
import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from db.admin.migrate import migrate
from db.core.errors import SetupError
from tests.support.paths import CHECKOUT
from tests.support.servers import Client, environment, eventually, http_client, mapledger, server_process
from tests.support.world import new_project

VIEWER = "{ viewer { user { name rights { admin } } } }"


@pytest.mark.slow
async def test_the_demo_runs_on_its_own_database_apart_from_the_real_data(tmp_path):
    with server_process("--demo", data_dir=tmp_path, database_url="postgresql://127.0.0.1:1/real") as process:
        token = next(match[0] for line in process.stdout if (match := re.search(r"mlt_\S+", line)))
        async with http_client() as http:
            client = Client(http, process.url, token)

            async def worked():
                history = (await client("{ project(number: 1) { history { nodes { by { name } } } } }"))["project"]
                return history["history"]["nodes"]

            assert (await eventually(worked))[0]["by"]["name"].startswith("Simulated")
            issued = mapledger("token", "Ana María", "--demo", data_dir=tmp_path).stdout
            assert re.fullmatch(r"\S+\n", issued)
            user = (await Client(http, process.url, issued.strip())(VIEWER))["viewer"]["user"]
            assert user == {"name": "Ana María", "rights": {"admin": False}}
        with psycopg.connect(mapledger("db", "url", "--demo", data_dir=tmp_path).stdout.strip()) as connection:
            assert connection.execute("SELECT count(*) FROM projects").fetchone() == (5,)
        real = mapledger("db", "url", data_dir=tmp_path)
        assert (real.returncode, real.stdout) == (1, "")
        assert "not running" in real.stderr
    assert "not running" in mapledger("db", "url", "--demo", data_dir=tmp_path).stderr


@pytest.mark.slow
async def test_workers_leave_with_a_killed_supervisor_and_the_next_start_recovers(tmp_path):
    token = mapledger("token", "Chief", "--admin", data_dir=tmp_path).stdout.strip()
    with server_process("--workers", 2, data_dir=tmp_path) as process:
        workers = [child for child in psutil.Process(process.pid).children() if "spawn_main" in str(child.cmdline())]
        assert len(workers) == 2
        process.kill()

        async def gone():
            return all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers)

        await eventually(gone)
    with server_process("--port", process.url.rsplit(":", 1)[1], data_dir=tmp_path) as process:
        async with http_client() as http:
            assert (await Client(http, process.url, token)(VIEWER))["viewer"]["user"]["rights"] == {"admin": True}
    assert mapledger("db", "url", data_dir=tmp_path).returncode == 1


async def test_verify_reports_a_difference_and_repairs_it(database):
    await new_project(database)
    await database.run(text("UPDATE task_heads SET state = 'DONE' WHERE number = 2"))
    found = mapledger("verify", database_url=database.url)
    assert found.returncode == 1
    assert "state is DONE, should be TO_MAP" in found.stdout
    assert mapledger("verify", "--repair", database_url=database.url).returncode == 0
    assert await database.value(text("SELECT state FROM task_heads WHERE number = 2")) == "TO_MAP"


@pytest.mark.slow
def test_set_up_faults_say_what_to_do():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        results = {
            "Choose another": mapledger("serve", "--port", taken.getsockname()[1]),
            "cannot be reached": mapledger("serve", "--port", 0, database_url="postgresql://a:secret@127.0.0.1:1/x"),
            "MAPLEDGER_RATE_LIMIT": mapledger("serve", rate_limit="fast"),
        }
    for words, result in results.items():
        assert result.returncode == 1
        assert words in result.stderr
        assert "Traceback" not in result.stderr
        assert "secret" not in result.stderr


def test_the_version_is_printed_without_a_database(tmp_path):
    declared = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    result = mapledger("--version", data_dir=tmp_path)
    assert (result.returncode, result.stdout) == (0, f"{declared}\n")
    assert list(tmp_path.iterdir()) == []


def test_a_database_without_postgis_says_what_to_do(empty_database_url):
    role = psycopg.conninfo.conninfo_to_dict(empty_database_url)["dbname"]
    with psycopg.connect(empty_database_url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {role}")
        try:
            with pytest.raises(SetupError, match=r"(?s)lacks PostGIS.*CREATE EXTENSION postgis"):
                migrate(make_conninfo(empty_database_url, options=f"-c role={role}"))
        finally:
            connection.execute(f"DROP ROLE {role}")


def test_the_documented_script_runs_with_no_server(database_url, tmp_path):
    page = (CHECKOUT / "docs" / "scripting.md").read_text()
    script, output = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    result = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=environment(database_url=database_url),
        capture_output=True,
        text=True,
    )
    assert result.stdout == output, result.stderr
