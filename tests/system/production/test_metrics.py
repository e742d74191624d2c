import os
import signal
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import text

from tests.support.processes import launched, scrape
from tests.support.servers import Site, eventually, http_client
from tests.support.world import new_project, run_jobs


async def test_only_admins_read_metrics(site):
    for client, status in [(site.anonymous, 401), (await site.client("ann"), 403)]:
        response = await site.http.get(f"{site.url}/metrics", headers=client.headers)
        assert response.status_code == status and "mapledger_" not in response.text


async def test_requests_are_counted_by_pattern_and_status(site):
    await new_project(site.database)
    admin = await site.client("admin")
    for number in range(3):
        await admin("{ viewer { user { name } } }")
        await site.http.get(f"{site.url}/unheard-of-{number}")
        await site.http.get(f"{site.url}/static/unheard-of-{number}")
        await site.http.get(f"{site.url}/signed/unheard-of-{number}/projects/1/tiles/0/0/0.mvt")
    await site.database.run(text("DROP TABLE alembic_version"))
    await site.http.get(f"{site.url}/readyz", headers={"connection": "close"})
    async with admin.socket(), site.services.db.transaction():
        metrics = await scrape(admin)
    for route, status, count in [("/graphql", 200, 3), ("other", 404, 3), ("/static", 404, 3), ("/readyz", 500, 1)]:
        assert metrics("request_seconds_count", route=route, status=str(status)) == count
    assert metrics("request_seconds_count", status="401") == 3
    assert metrics("request_seconds_sum", route="/graphql") > 0
    assert "unheard" not in metrics.text
    assert metrics("open_sockets") == metrics("pool_in_use", pool="requests") == metrics("processes") == 1
    assert metrics("pool_size", pool="requests") == 10


async def test_the_queue_and_the_modules_are_shown(site):
    await run_jobs(site.database, "housekeeping")
    await site.database.run(
        text("""INSERT INTO work_queue (task, cost_estimate, priority, created_on, failed) VALUES
                ('task_cache_builder_update', 1, 1, now() - interval '1 hour', false),
                ('unheard of', 1, 1, now(), true), ('unheard of too', 1, 1, now(), true)""")
    )
    await site.database.run(
        text("""INSERT INTO module_runs (module, started_at, seconds, count, error)
                VALUES ('data_cleaner', to_timestamp(1000), 2.5, 7, 'Broken')""")
    )
    metrics = await scrape(await site.client("admin"))
    assert metrics("queue_rows", state="waiting") == metrics("queue_rows", task="task_cache_builder_update") == 1
    assert metrics("queue_rows", task="other", state="failed") == 2
    assert metrics("queue_oldest_seconds") >= 3600
    assert "unheard" not in metrics.text
    facts = ("timestamp_seconds", "seconds", "items", "failed")
    assert [metrics(f"module_last_run_{fact}", module="data_cleaner") for fact in facts] == [1000, 2.5, 7, 1]
    assert metrics("module_last_run_failed", module="housekeeping") == 0


@pytest.mark.slow
async def test_workers_are_summed_and_a_dead_one_keeps_only_its_requests(database, tmp_path):
    command = ("serve", "--port", 0, "--workers", 2, "--no-jobs")
    with launched(tmp_path / "log", *command, database_url=database.url) as server:
        async with http_client() as http, AsyncExitStack() as sockets:
            admin = await Site(server.address(), database, http).client("admin")

            async def shows(starts, **gauges):
                if len(server.records("Started")) < starts:
                    return False
                metrics = await scrape(admin)
                return {name: metrics(name) for name in gauges} == gauges

            await eventually(lambda: shows(2, processes=2, listeners=2), 60)
            workers = [record["pid"] for record in server.records("Started")]
            # While one is paused, the other takes each connection.
            for paused, requests in zip(workers, (3, 4), strict=True):
                os.kill(paused, signal.SIGSTOP)
                try:
                    await sockets.enter_async_context(admin.socket())
                    for _ in range(requests):
                        await http.get(f"{admin.url}/healthz", headers={"connection": "close"})
                finally:
                    os.kill(paused, signal.SIGCONT)
            await eventually(lambda: shows(2, open_sockets=2))
            os.kill(workers[0], signal.SIGKILL)
            await eventually(lambda: shows(3, processes=2, listeners=2, open_sockets=1), 60)
            assert (await scrape(admin))("request_seconds_count", route="/healthz") == 7
