import asyncio
import json
import random
import socket

from sqlalchemy import text

import db
from db.mapping.bulk import BulkChange, change_all_tasks
from server.transport import streams
from tests.support.servers import Site, server_process
from tests.support.watching import CHANGES, actions_through, watchers
from tests.support.world import new_project, new_users

SNAPSHOT = "{ project(number: 1) { taskStates { position packed } } }"
DIGITS = {state.name: str(index) for index, state in enumerate(db.TaskState)}


async def test_a_snapshot_plus_changes_equals_a_fresh_one_across_reconnects_processes_and_lost_listeners(site):
    await new_project(site.database, 8, 5)
    users = await new_users(site.database, 8)

    async def work(user, chance):
        for _ in range(10):
            task = (await db.map_random(site.database, user, 1)).task.number
            await asyncio.sleep(chance.random() / 10)
            await (db.finish if chance.random() < 0.3 else db.release)(site.database, user, 1, task)

    with server_process(database_url=site.database.url) as process:
        clients = [site.anonymous, Site(process.url, site.database, site.http).anonymous]
        working = asyncio.gather(*(work(user, random.Random(user.id)) for user in users))
        snapshot = (await site.anonymous(SNAPSHOT))["project"]["taskStates"]
        position, states = snapshot["position"], list(snapshot["packed"])
        for round in range(200):
            async with clients[round % 2].subscribe(CHANGES, after=position) as opened:
                if round == 1:
                    dropped = await site.database.values(
                        text("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                                WHERE datname = current_database() AND application_name = 'mapledger listener'""")
                    )
                    assert dropped == [True, True]
                for action in await actions_through(opened, min(position + 20, 160)):
                    position += 1
                    assert action["position"] == position
                    states[action["taskNumber"] - 1] = DIGITS[action["state"]]
            if position == 160:
                break
        await working
    assert (await site.anonymous(SNAPSHOT))["project"]["taskStates"] == {"position": 160, "packed": "".join(states)}


async def test_by_default_it_starts_now_and_tasks_narrow_it(site):
    await new_project(site.database)
    user = await site.client("user")
    await user.do('commentOnTask(project: 1, task: 2, text: "before")')
    async with site.anonymous.subscribe(CHANGES, tasks=[2]) as opened:
        await watchers(site, 1)
        for task in (1, 2):
            await user.do(f'commentOnTask(project: 1, task: {task}, text: "after")')
        assert await actions_through(opened, 3) == [{"position": 3, "taskNumber": 2, "state": "TO_MAP"}]
    await watchers(site, 0)


async def test_server_sent_events(site):
    await new_project(site.database)
    user = await site.client("user")

    async def first_event(after):
        body, headers = {"query": CHANGES, "variables": {"after": after}}, {"accept": "text/event-stream"}
        async with site.http.stream("POST", f"{site.url}/graphql", json=body, headers=headers) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            async for line in response.aiter_lines():
                if line.startswith("data: "):
                    return json.loads(line.removeprefix("data: "))

    waiting = asyncio.create_task(first_event(0))
    await watchers(site, 1)
    await user.do("mapTask(project: 1, task: 3)")
    action = {"position": 1, "taskNumber": 3, "state": "LOCKED_FOR_MAPPING"}
    assert await waiting == {"data": {"taskChanges": {"position": 1, "actions": [action]}}}
    await watchers(site, 0)
    assert (await first_event(2))["errors"][0]["extensions"]["code"] == "INVALID_INPUT"


async def test_it_ends_with_a_code_for_a_missing_project_or_a_position_outside_the_log(site):
    async with site.anonymous.subscribe(CHANGES) as opened:
        assert await opened.error() == "NOT_FOUND"
    await new_project(site.database)
    for after in (1, -1):
        async with site.anonymous.subscribe(CHANGES, after=after) as opened:
            assert await opened.error() == "INVALID_INPUT"


async def test_an_event_is_executed_once_unless_it_depends_on_the_viewer(site, monkeypatch):
    await new_project(site.database)
    executions, execute = [], streams.execute
    monkeypatch.setattr(streams, "execute", lambda executor: executions.append(1) or execute(executor))
    holder, other = await site.client("holder"), await site.client("other")

    async def both_get(selection, call):
        query = f"subscription {{ taskChanges(project: 1) {{ actions {{ task {{ {selection} }} }} }} }}"
        async with holder.subscribe(query) as first, other.subscribe(query) as second:
            await watchers(site, 2)
            # Only what the feed reads after both have joined is shared, and a first event shows that they have.
            await other.do('commentOnTask(project: 1, task: 2, text: "Marker")')
            await asyncio.gather(first.data(), second.data())
            executions.clear()
            await holder.do(call)
            frames = [(await opened.data())["taskChanges"]["actions"][0]["task"] for opened in (first, second)]
        await watchers(site, 0)
        return frames

    assert await both_get("number", "mapTask(project: 1, task: 1)") == [{"number": 1}] * 2
    assert len(executions) == 1
    mine, theirs = await both_get("allowedActions", 'commentOnTask(project: 1, task: 1, text: "hi")')
    assert "FINISH" in mine["allowedActions"]
    assert theirs["allowedActions"] == ["COMMENT"]


async def test_a_stalled_client_is_not_buffered_for_and_misses_nothing(site, monkeypatch):
    await new_project(site.database, 100, 40)
    admin = await site.client("admin")
    executions, execute = [], streams.execute
    monkeypatch.setattr(streams, "execute", lambda executor: executions.append(1) or execute(executor))
    await site.database.run(text("UPDATE projects SET description = repeat('x', 10000)"))
    query = (
        "subscription { taskChanges(project: 1, after: 0) { actions { position task { project { description } } } } }"
    )
    narrow = socket.create_connection(("127.0.0.1", int(site.url.rsplit(":", 1)[1])))
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
    async with admin.socket(sock=narrow, max_queue=1, max_size=None, compression=None) as stalled:
        await stalled.send(type="subscribe", id="1", payload={"query": query})
        await change_all_tasks(site.database, admin.user, 1, BulkChange.MAPPED)
        async with site.anonymous.subscribe(CHANGES, after=0) as prompt:
            assert len(await actions_through(prompt, 4_000)) == 4_000
        # Each takes 40 frames. Of the stalled client's, a megabyte each, only what the network holds were made.
        assert len(executions) < 40 + 15
        assert [action["position"] for action in await actions_through(stalled, 4_000)] == list(range(1, 4_001))
