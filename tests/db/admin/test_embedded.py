import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from db.admin.embedded import cluster, embedded_database, programs, running_url
from db.admin.embedded.launch import launch
from db.core.errors import SetupError
from tests.support.paths import CHECKOUT

STRANGER = 65500
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="switches users")

# Imports come before any change of user, who may be unable to read the checkout.
HOLDER = """
import os, sys, pathlib, signal
from db.admin.embedded import embedded_database
signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
if user := int(sys.argv[2]):
    os.setgroups([]); os.setgid(user); os.setuid(user)
with embedded_database(pathlib.Path(sys.argv[1])) as url:
    print(url, flush=True)
    sys.stdin.read()
"""


def value(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def data(folder):
    return folder / "postgres/data"


def postmaster(folder):
    return psutil.Process(int((data(folder) / "postmaster.pid").read_bytes().split()[0]))


def family(folder):
    return [postmaster(folder), *postmaster(folder).children()]


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded") / "never used" / "demo"
    with embedded_database(folder) as url:
        value(url, "CREATE TABLE kept AS SELECT 1 AS n")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def folder(template, tmp_path):
    """A stopped database, beneath a folder that only this user can enter."""
    tmp_path.chmod(0o700)
    yield shutil.copytree(template, tmp_path / "d")
    shutil.rmtree(tmp_path)


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture
def hold():
    """Starts a process that prints the URL and holds the database until its input is closed."""
    holders = []

    def start(folder, user=0):
        holder = subprocess.Popen(
            [sys.executable, "-c", HOLDER, folder, str(user)],
            cwd=CHECKOUT,
            env=os.environ | {"MAPLEDGER_CACHE_DIR": str(programs.cache_dir())},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        holders.append(holder)
        return holder

    yield start
    for holder in holders:
        with holder:  # Closes its pipes and waits for it.
            pass


def url_of(holder):
    url = holder.stdout.readline().strip()
    assert url.startswith("postgresql://")
    return url


def leave(holder):
    holder.stdin.close()
    assert holder.wait(60) == 0


def test_settings_are_safe_and_postgis_can_project(folder):
    expected = {
        "listen_addresses": "",
        "fsync": "on",
        "synchronous_commit": "on",
        "full_page_writes": "on",
        "server_encoding": "UTF8",
        "timezone": "UTC",
        "jit": "off",
        "max_connections": "200",
        "is_superuser": "on",
    }
    with embedded_database(folder) as url:
        assert {name: value(url, f"SHOW {name}") for name in expected} == expected
        assert value(url, "SELECT current_database()") == "mapledger"
        assert value(url, "SELECT lower('ÉЖ') = 'éж' AND 'Ñandú' ILIKE 'ñANDÚ'")
        value(url, "CREATE EXTENSION postgis")
        x = value(url, "SELECT ST_X(ST_Transform(ST_Point(180, 0, 4326), 3857))")
        assert x == pytest.approx(20037508.34)
        assert postmaster(folder).uids().real != 0
        assert folder.parent.stat().st_mode & 0o777 == 0o700


def test_the_last_to_leave_stops_it_even_after_an_error(folder):
    assert running_url(folder) is None
    with pytest.raises(FileNotFoundError, match="the caller's"), embedded_database(folder) as url:
        processes = family(folder)
        with embedded_database(folder) as second:
            assert second == url
        assert running_url(folder) == url
        assert postmaster(folder) == processes[0]
        raise FileNotFoundError("the caller's")
    assert running_url(folder) is None
    eventually(lambda: not any(map(alive, processes)))


def test_asking_for_the_url_creates_nothing(tmp_path):
    assert running_url(tmp_path / "new") is None
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["a b'\"&%41=+", "a,b", "données 地図", "long" * 50])
def test_any_path_gives_a_url_that_psql_accepts(public_folder, folder, monkeypatch, name):
    monkeypatch.chdir(public_folder)
    shutil.move(folder, name)
    with embedded_database(Path(name)) as url:
        psql = [programs.installed_programs() / "bin/psql", "-XAtc", "SELECT n FROM kept", url]
        assert subprocess.check_output(psql) == b"1\n"
        assert value(url, "SELECT n FROM kept") == 1
        assert running_url(public_folder / name) == url
    assert not Path(psycopg.conninfo.conninfo_to_dict(url)["host"]).is_symlink()


def test_variables_meant_for_another_server_are_ignored(folder, monkeypatch):
    for name, setting in {
        "PGDATA": str(folder / "other"),
        "PGHOST": str(folder / "other"),
        "PGHOSTADDR": "not an address",
        "PGPORT": "1",
        "PGUSER": "other",
        "PGOPTIONS": "-c jit=on",
        "PGSSLMODE": "verify-full",
        "PGGSSENCMODE": "require",
        "PGCHANNELBINDING": "require",
        "PGREQUIREAUTH": "scram-sha-256",
        "PGCLIENTENCODING": "LATIN1",
        "LC_ALL": "xx_XX.nonsense",
    }.items():
        monkeypatch.setenv(name, setting)
    with embedded_database(folder) as url:
        assert value(url, "SELECT current_setting('jit') || '地'") == "off地"


def test_an_overgrown_log_is_cut(folder, monkeypatch):
    monkeypatch.setattr(cluster, "LOG_BYTES", 20_000)
    log = folder / "postgres/postgres.log"
    with embedded_database(folder) as url:
        value(url, "DO $$ BEGIN RAISE LOG '%', repeat('x', 50000); END $$")
        eventually(lambda: log.stat().st_size < 20_000)
    assert log.with_suffix(".log.old").stat().st_size == 20_000
    assert log.stat().st_size < 20_000
    assert "shut down" in log.read_text()


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("PG_VERSION", "17\n", "belongs to PostgreSQL 17"),
        ("postgresql.auto.conf", "no_such_setting = 1\n", "(?s)could not start.*no_such_setting"),
    ],
)
def test_a_folder_that_cannot_start_says_why(folder, file, text, message):
    (data(folder) / file).write_text(text)
    with pytest.raises(SetupError, match=message), embedded_database(folder):
        pass


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="MAPLEDGER_DATA_DIR"), embedded_database(tmp_path / "file"):
        pass


@needs_root
def test_a_cache_that_postgres_cannot_reach_is_refused(tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    monkeypatch.setenv("MAPLEDGER_CACHE_DIR", str(tmp_path / "cache"))
    with pytest.raises(SetupError, match="cannot enter"), embedded_database(tmp_path / "data"):
        pass


@pytest.mark.slow
def test_offline_needs_a_finished_fetch(folder, public_folder, monkeypatch, capfd):
    name = programs.installed_programs().name
    with socket.socket() as dead_proxy:
        dead_proxy.bind(("127.0.0.1", 0))
        for variable in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{dead_proxy.getsockname()[1]}")
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        with embedded_database(folder) as url:
            assert value(url, "SELECT n FROM kept") == 1

        monkeypatch.setenv("MAPLEDGER_CACHE_DIR", str(public_folder))
        (public_folder / name / "bin").mkdir(parents=True)
        (public_folder / name / "bin/postgres").touch()
        with pytest.raises(SetupError, match="needs the internet"), embedded_database(folder):
            pass
    assert capfd.readouterr().out == ""


@pytest.mark.slow
def test_simultaneous_first_starts_share_one_server(tmp_path, hold):
    folder = tmp_path / "a 'new', \"földer\" $HOME"
    holders = [hold(folder) for _ in range(4)]
    (url,) = {url_of(holder) for holder in holders}
    processes = family(folder)
    for holder in holders:
        assert value(url, "SELECT 1") == 1
        assert postmaster(folder) == processes[0]
        leave(holder)
    eventually(lambda: not any(map(alive, processes)))


@pytest.mark.slow
def test_coming_and_going_never_stops_it_under_a_user(folder):
    def visit(number):
        time.sleep(number % 5 * 0.03)
        with embedded_database(folder) as url:
            return value(url, "SELECT n FROM kept")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(visit, range(30))) == [1] * 30
    assert running_url(folder) is None


@pytest.mark.slow
@pytest.mark.parametrize("initdb_dies_too", [False, True])
def test_an_interrupted_initdb_is_done_again(tmp_path, hold, initdb_dies_too):
    holder = hold(tmp_path)
    eventually((tmp_path / "postgres/unfinished/global/pg_control").exists)
    (initdb,) = psutil.Process(holder.pid).children()
    holder.kill()
    if initdb_dies_too:
        os.killpg(initdb.pid, signal.SIGKILL)
    with embedded_database(tmp_path) as url:
        assert value(url, "SELECT current_database()") == "mapledger"


@pytest.mark.slow
@pytest.mark.parametrize("victims", ["holder", "holder and postmaster", "all, and the id is reused"])
def test_the_next_user_recovers_from_kill_9(folder, hold, victims):
    holder = hold(folder)
    url = url_of(holder)
    value(url, "INSERT INTO kept VALUES (2)")
    busy = psycopg.connect(url)
    busy.pgconn.send_query(b"DO $$ BEGIN FOR i IN 1..2000000000 LOOP END LOOP; END $$")
    eventually(lambda: value(url, "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'DO%'"))
    processes = family(folder)
    owner = processes[0].uids().real if os.geteuid() == 0 else None
    holder.kill()
    holder.wait()
    for process in {"holder": [], "holder and postmaster": processes[:1]}.get(victims, processes):
        with suppress(psutil.NoSuchProcess):
            process.kill()
        eventually(lambda process=process: not alive(process))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=owner) as bystander:
        if "reused" in victims:
            for file in (data(folder) / "postmaster.pid", data(folder) / ".s.PGSQL.5432.lock"):
                file.write_text(file.read_text().replace(str(processes[0].pid), str(bystander.pid), 1))
        assert running_url(folder) == (url if victims == "holder" else None)
        with embedded_database(folder) as again:
            assert again == url
            assert value(url, "SELECT sum(n) FROM kept") == 3
            processes += family(folder)
        assert bystander.poll() is None
    busy.close()
    eventually(lambda: not any(map(alive, processes)))


@pytest.mark.slow
def test_holders_restart_a_killed_server(folder, hold):
    other = hold(folder)
    url_of(other)
    with embedded_database(folder) as url:
        for _ in range(2):
            killed = postmaster(folder)
            killed.kill()
            eventually(lambda killed=killed: not alive(killed) and running_url(folder))
            assert value(url, "SELECT n FROM kept") == 1
        leave(other)
    assert running_url(folder) is None


@pytest.mark.slow
def test_ctrl_c_does_not_reach_postgres(folder, hold):
    holder = hold(folder)
    with psycopg.connect(url_of(holder)) as connection:
        assert os.getsid(postmaster(folder).pid) != os.getsid(holder.pid)
        os.killpg(holder.pid, signal.SIGINT)
        assert holder.stdout.readline() == "interrupted\n"
        assert connection.execute("SELECT n FROM kept").fetchone() == (1,)
    leave(holder)


@pytest.mark.slow
def test_it_stops_even_if_its_folder_was_deleted(folder):
    with embedded_database(folder):
        processes = family(folder)
        shutil.rmtree(folder)
    eventually(lambda: not any(map(alive, processes)))


@pytest.mark.slow
def test_a_server_started_by_hand_is_left_alone(folder, tmp_path):
    with embedded_database(folder):
        pass
    command = ["postgres", "--listen_addresses=", "--unix_socket_directories=.", "--port=5433"]
    files = {"data": data(folder), "log": tmp_path / "log", "lock": tmp_path / "lock"}
    with launch(programs.installed_programs(), command, **files) as by_hand:
        try:
            eventually((data(folder) / ".s.PGSQL.5433").exists)
            with pytest.raises(SetupError, match="did not start"), embedded_database(folder):
                pass
            assert postmaster(folder).pid == by_hand.pid
            assert by_hand.poll() is None
        finally:
            by_hand.terminate()


@pytest.mark.slow
@needs_root
def test_an_ordinary_user_runs_it_and_keeps_others_out(template, public_folder, hold):
    os.chown(public_folder, pwd.getpwnam("nobody").pw_uid, -1)
    holder = hold(public_folder / "a 'b' \"é\"", user=public_folder.stat().st_uid)
    url = url_of(holder)
    psql = [programs.installed_programs() / "bin/psql", "-XAtc", "SELECT 1", url]
    assert subprocess.check_output(psql, user="nobody", cwd="/", env={}) == b"1\n"
    refused = subprocess.run(psql, user=STRANGER, group=STRANGER, cwd="/", env={}, capture_output=True)
    assert b"Permission denied" in refused.stderr
    leave(holder)


@pytest.mark.slow
@needs_root
def test_other_daemons_cannot_connect_to_roots_database(folder, public_folder):
    shutil.move(folder, public_folder)
    with embedded_database(public_folder / folder.name) as url:
        psql = [programs.installed_programs() / "bin/psql", "-XAtc", "SELECT 1", url]
        refused = subprocess.run(psql, user="nobody", cwd="/", env={}, capture_output=True)
        assert b"Permission denied" in refused.stderr
        assert postmaster(public_folder / folder.name).username() != "nobody"
