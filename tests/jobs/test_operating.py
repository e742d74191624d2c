"""Jobs as operators and admins meet them."""

import re
import subprocess
from contextlib import contextmanager

import pytest
from sqlalchemy import text

import db
from db.work.queue import enqueue
from tests.support import plugin
from tests.support.paths import CHECKOUT
from tests.support.servers import MAPLEDGER, environment, eventually, mapledger, server_process
from tests.support.workers import noted
from tests.support.world import new_project, new_users

MANUAL = (CHECKOUT / "docs" / "jobs.md").read_text()


@contextmanager
def worker_process(**settings):
    with subprocess.Popen([MAPLEDGER, "jobs", "work"], env=environment(**settings), stdout=subprocess.PIPE) as process:
        try:
            assert b"running" in process.stdout.readline()
            yield process
        finally:
            process.terminate()


@pytest.fixture
async def installed(database, tmp_path, monkeypatch):
    await database.run(plugin.NOTES)
    monkeypatch.setenv("PYTHONPATH", plugin.install(tmp_path))
    return {"database_url": database.url, "max_wait_seconds": 0}


@pytest.mark.slow
async def test_with_two_processes_each_run_happens_once(database, installed):
    settings = installed | {"schedule__ticker": "1s", "schedule__broken": "1s"}
    with server_process(**settings), worker_process(**settings) as worker:
        await noted(database, len(await plugin.notes(database)) + 3)
    assert worker.returncode == 0
    seconds = await database.values(
        text("SELECT date_trunc('second', started_at) FROM module_runs WHERE module = 'ticker'")
    )
    assert len(set(seconds)) == len(seconds) >= 2


@pytest.mark.slow
async def test_the_rows_of_a_worker_killed_mid_batch_run_again_once(database, installed):
    for record in (1, 2, 3):
        await enqueue(database, "note", "project", record, "hang once" if record == 2 else None)
    with server_process("--no-jobs", **installed):
        assert await database.value(text("SELECT sum(attempts) FROM work_queue")) == 0
    with worker_process(lease_seconds=1, **installed) as worker:
        await eventually(lambda: database.value(text("SELECT count(claim) = 3 FROM work_queue")))
        worker.kill()
    assert await plugin.notes(database) == []
    assert mapledger("jobs", "run", "--tasks", "work_queue", **installed).returncode == 0
    assert sorted(await plugin.notes(database)) == ["1", "2", "3"]


@pytest.mark.slow
async def test_the_documented_module_and_sql_run_from_the_command_line(database, tmp_path, monkeypatch):
    (tmp_path / "announcer.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    monkeypatch.setenv("PYTHONPATH", plugin.install(tmp_path, "announcer:JOBS"))
    project, (user,) = await new_project(database), await new_users(database, 1)
    await db.map_task(database, user, project, 1)
    task = (await db.finish(database, user, project, 1)).task
    await database.run(text(re.search(r"```sql\n(.*?)```", MANUAL, re.DOTALL)[1]))
    await enqueue(database, "[red]misspelt", None, None)
    result = mapledger("jobs", "run", database_url=database.url)
    assert result.returncode == 1
    assert f"Finished: {task.id}" in result.stdout
    assert await database.values(text("SELECT task FROM work_queue")) == ["[red]misspelt"]
    status = mapledger("jobs", "status", database_url=database.url).stdout
    assert re.search(r"\[red\]misspelt +0 +0 +1 +0", status)
    assert re.search(r"announcer +1m +\d{4}-.* s +1 ", status)


async def test_params_that_a_handler_would_reject_are_refused_in_the_workers_words(site):
    admin = await site.client("admin")
    task = "task_cache_builder_update"
    call = f'queueWork(input: {{task: "{task}", entity: "project", recordId: 1, params: {{deleted: "yes"}}}})'
    (error,) = (await admin.attempt(call))["userErrors"]
    assert (error["code"], error["field"]) == ("INVALID_INPUT", "params")
    resumed = ["task_spatial_index_builder_location", "location", 1, "--params", '{"after_project": 3000000000}']
    result = mapledger("jobs", "queue", *resumed, database_url=site.database.url)
    assert result.returncode == 1 and "must be a project's number" in result.stderr
    assert await site.database.value(text("SELECT count(*) FROM work_queue")) == 0

    await admin.do(call.replace('"yes"', "true"))
    await enqueue(site.database, task, "project", 2, {"deleted": "yes"})
    await admin.do('runJobs(tasks: ["work_queue"])')
    assert await site.database.values(text("SELECT error FROM work_queue")) == [error["message"]]


async def test_admins_run_and_oversee_jobs_in_graphql(site):
    await new_project(site.database)
    admin, user = await site.client("admin"), await site.client("user")
    queue = 'queueWork(input: {task: "task_cache_builder_update", entity: "project", recordId: 1, priority: 3})'
    for call in (queue, "runJobs", "retryWork", "discardWork"):
        assert await user.refusal(call) == "FORBIDDEN"
    assert await user("{ jobs { queueTasks } }") == {"jobs": {"queueTasks": []}}
    assert await admin.refusal(queue.replace('"project"', '"planet"')) == "INVALID_INPUT"
    await admin.do(queue)
    await enqueue(site.database, "misspelt", "task", 2**40)
    steps = await admin.do('runJobs(tasks: ["lock_expiry", "work_queue"], maxPriority: 2)', "steps { name error }")
    assert [(step["name"], bool(step["error"])) for step in steps["steps"]] == [
        ("lock_expiry", False),
        ("work_queue", True),
    ]
    jobs = (
        await admin("""{ jobs { queue { task waiting retrying }
            work(errorsOnly: true) { nodes { id recordId attempts } }
            modules { name nextRunAt runs { totalCount nodes { count error } } } } }""")
    )["jobs"]
    assert jobs["queue"] == [
        {"task": "misspelt", "waiting": 0, "retrying": 1},
        {"task": "task_cache_builder_update", "waiting": 1, "retrying": 0},
    ]
    assert [module["name"] for module in jobs["modules"] if module["runs"]["totalCount"]] == ["lock_expiry"]
    (row,) = jobs["work"]["nodes"]
    assert (row["recordId"], row["attempts"]) == (str(2**40), 1)
    assert await admin.do("retryWork", "count") == {"count": 1}
    assert await admin.do(f'discardWork(ids: ["{row["id"]}"])', "count") == {"count": 1}


async def test_post_scheduled_tasks(site):
    admin, user = await site.client("admin"), await site.client("user")

    async def post(client, query):
        return await site.http.post(f"{site.url}/scheduled_tasks?{query}", headers=client.headers)

    assert [(await post(client, "")).status_code for client in (site.anonymous, user, admin)] == [401, 403, 200]
    for wrong in ("tasks=nonsense", "max-priority=high", "max-priority=4", "max_priority=1"):
        assert (await post(admin, wrong)).status_code == 400
    steps = (await post(admin, "tasks=work_queue,lock_expiry&max-priority=2")).json()["steps"]
    assert [step["name"] for step in steps] == ["lock_expiry", "work_queue"]
