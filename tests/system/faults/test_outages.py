"""Each fault strikes real server processes under load, on a PostgreSQL that flushes every commit."""

import asyncio
import secrets
import shutil
import signal
import socket
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from sqlalchemy import text
from websockets.exceptions import ConnectionClosed

from db.admin.embedded.address import DATABASE
from db.admin.embedded.cluster import Cluster
from db.admin.migrate import migrate
from db.core.engine import Database
from tests.support.databases import blocked
from tests.support.load import MAPPERS, Subscriber, over_a_socket, over_http, socket_results, under_load
from tests.support.servers import Site, eventually, http_client, server_process

pytestmark = pytest.mark.slow

READ = "{ project(number: 1) { name } }"
WRITE = 'mutation { commentOnTask(project: 1, task: 1, text: "Lost") { userErrors { code } } }'


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Without the embedded database's watcher, so that it stays away for as long as a test wants."""
    home = tmp_path_factory.mktemp("faults")
    with closing(Cluster(home)) as cluster:
        cluster.create_if_missing()
        try:
            cluster.ensure_running()
            with psycopg.connect(cluster.address.url) as connection:
                for name in ("fsync", "synchronous_commit", "full_page_writes"):
                    assert connection.execute(f"SHOW {name}").fetchone() == ("on",)
            migrate(cluster.address.url)
            yield cluster
        finally:
            cluster.stop()
    shutil.rmtree(home)


@pytest.fixture
def serving(cluster, capfd):
    @asynccontextmanager
    async def serving(*arguments, **settings):
        """A site with its `process`, and `start_again` for another on the same port."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(cluster.address.url, dbname="postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {DATABASE}")
        url = make_conninfo(cluster.address.url, dbname=name)
        with ExitStack() as processes:

            def start(*port):
                return processes.enter_context(server_process(*arguments, *port, database_url=url, **settings))

            database, process = Database(url), start()
            try:
                async with http_client() as http:
                    site = Site(process.url, database, http)
                    site.process = process
                    site.start_again = lambda: asyncio.to_thread(start, "--port", urlsplit(site.url).port)
                    yield site
            finally:
                await database.close()
                cluster.ensure_running()
        logged = capfd.readouterr().err
        assert "Traceback" not in logged, logged

    return serving


async def requests_arrived(site):
    """Connections are accepted in order, so an answer on a new one shows that the server has what was sent before."""
    async with http_client() as http:
        await Site(site.url, site.database, http).anonymous(READ)


@asynccontextmanager
async def appends_held_up(site, load):
    """Every mapper's append is under way when the block begins, and can commit only after it."""
    async with await psycopg.AsyncConnection.connect(site.database.url) as holder:
        await holder.execute("SELECT FROM project_totals FOR UPDATE")
        await blocked(site.database, 1)
        await load.held_up()
        await requests_arrived(site)
        yield


async def listeners(site):
    return await site.database.values(
        text("""SELECT pid FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'mapledger listener'""")
    )


async def listening(site, count, gone=()):
    async def fresh():
        return len(set(await listeners(site)) - set(gone)) == count

    await eventually(fresh, 60)


def codes(result):
    return {error["extensions"]["code"] for error in result["errors"]}


def workers_of(site):
    return [child for child in psutil.Process(site.process.pid).children() if "spawn_main" in " ".join(child.cmdline())]


async def test_a_worker_that_is_slow_to_answer_its_supervisor_is_left_alone(serving):
    async with serving("--workers", 2) as site:
        await listening(site, 2)
        workers = workers_of(site)
        workers[0].suspend()
        try:
            # By default, uvicorn kills it after five seconds.
            with pytest.raises(psutil.TimeoutExpired):
                workers[0].wait(8)
        finally:
            with suppress(psutil.NoSuchProcess):
                workers[0].resume()
        assert workers_of(site) == workers


async def test_a_worker_that_dies_while_its_supervisor_waits_for_it_is_replaced_at_once(serving):
    async with serving("--workers", 2) as site:
        await listening(site, 2)
        worker, before = workers_of(site)[0], await listeners(site)
        worker.suspend()
        with pytest.raises(psutil.TimeoutExpired):
            worker.wait(2)
        worker.kill()
        await listening(site, 1, gone=before)


async def test_killed_workers_are_replaced_and_what_they_left_unanswered_is_not_done_twice(serving):
    async with serving("--workers", 2) as site, under_load(site) as load:
        await listening(site, 2)
        workers = workers_of(site)
        assert len(workers) == 2
        async with appends_held_up(site, load):
            committed = await site.database.value(text("SELECT count(*) FROM actions"))
            for worker in workers:
                worker.kill()
        unanswered = text("SELECT count(*) >= :count FROM actions")
        await eventually(lambda: site.database.value(unanswered, count=committed + MAPPERS))
    assert load.retries >= MAPPERS
    assert all(subscriber.connections > 1 for subscriber in load.subscribers)


async def test_while_postgresql_is_away_requests_fail_and_then_the_server_goes_on(serving, cluster):
    async with serving() as site, under_load(site) as load:
        user = await site.client("user")
        async with user.socket() as opened:
            postmaster = cluster.postmaster()
            for process in [postmaster, *postmaster.children()]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            await site.database.close()

            # It is started only after these are answered, so none of them can have waited for it.
            for client, query in ((user, WRITE), (user, READ), (site.anonymous, READ)):
                response = await client.post(query)
                assert (response.status_code, codes(response.json())) == (503, {"UNAVAILABLE"})
            for path in ("healthz", "projects/1/tiles.json", "projects/1/history.csv"):
                response = await site.http.get(f"{site.url}/{path}")
                assert (response.status_code, codes(response.json())) == (503, {"UNAVAILABLE"})
            for query in (READ, "subscription { taskChanges(project: 1) { position } }"):
                assert codes(await over_a_socket(site.anonymous, query)) == {"UNAVAILABLE"}
            await opened.send(type="subscribe", id="1", payload={"query": WRITE})
            assert await opened.error() == "UNAVAILABLE"
            with pytest.raises(ConnectionClosed, match=r"1013.*unavailable"):
                await over_a_socket(user, READ)

            await asyncio.to_thread(cluster.ensure_running)
            await load.flowing()
            await opened.send(type="subscribe", id="2", payload={"query": READ})
            assert await opened.data() == {"project": {"name": "Flood"}}
        await listening(site, 1)
    assert load.retries > 0
    assert [subscriber.connections for subscriber in load.subscribers] == [1] * 4


async def test_a_dropped_listening_connection_comes_back_unnoticed(serving):
    async with serving() as site, under_load(site) as load:
        for _ in range(3):
            (listener,) = await listeners(site)
            assert await site.database.value(text("SELECT pg_terminate_backend(:pid)"), pid=listener)
            await listening(site, 1, gone=[listener])
            await load.flowing()
    assert load.retries == 0
    assert [subscriber.connections for subscriber in load.subscribers] == [1] * 4


async def test_an_exhausted_pool_turns_requests_away_and_then_serves_again(serving):
    async with serving(pool_size=2, statement_timeout_seconds=2) as site, under_load(site) as load:
        user = await site.client("user")
        async with site.database.transaction() as holder:
            await holder.run(text("LOCK projects"))
            reads = [asyncio.create_task(site.anonymous.post(READ)) for _ in range(10)]
            await blocked(site.database, 2)
            for response in await asyncio.gather(*reads, *(user.post(WRITE) for _ in range(20))):
                assert (response.status_code, codes(response.json())) == (503, {"UNAVAILABLE"})
    assert load.retries > 0


async def test_a_stalled_subscriber_holds_up_nobody_and_catches_up(serving):
    async with serving() as site, under_load(site) as load:
        admin = await site.client("admin")
        await admin.do(f'updateProject(project: 1, changes: {{description: "{"x" * 50_000}"}})')
        narrow = socket.create_connection(("127.0.0.1", urlsplit(site.url).port))
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
        options = {"sock": narrow, "max_queue": 1, "max_size": None, "ping_interval": None}
        stalled = Subscriber(socket_results, admin, "task { project { description } }", **options)
        stalled.reading.clear()
        load.add_subscriber(stalled)
        # That is 10 MB for it, more than what the network holds.
        await load.flowing(200)
        assert 0 < len(stalled.positions) < len(load.acknowledged) - 100
        stalled.reading.set()
    assert (load.retries, stalled.connections) == (0, 1)


async def test_on_sigterm_requests_under_way_are_answered_and_the_rest_go_to_the_next_server(serving):
    async with serving() as site, under_load(site) as load:
        user = await site.client("user")
        comment = """mutation { commentOnTask(project: 1, task: 1, text: "Just in time") {
            action { position kind } userErrors { code } } }"""
        async with appends_held_up(site, load):
            sent = asyncio.Event()
            under_way = asyncio.create_task(over_http(user, comment, sent.set))
            await asyncio.wait_for(sent.wait(), 20)
            await requests_arrived(site)
            site.process.terminate()

            async def all_sent_away():
                return all(subscriber.connections > 1 for subscriber in load.subscribers)

            await eventually(all_sent_away)
        payload = (await under_way)["data"]["commentOnTask"]
        assert payload["userErrors"] == []
        action = payload["action"]
        assert await asyncio.to_thread(site.process.wait, 30) == 128 + signal.SIGTERM
        await site.start_again()
        load.acknowledged.append((action["position"], action["kind"], user.user.id))
    assert load.retries > 0
