import json
import pickle
from contextlib import AsyncExitStack
from unittest.mock import ANY, patch

import pytest
from sqlalchemy import text

from db.core.errors import DatabaseUnavailable, SetupError
from db.core.words import say
from server.api.mapping.types import Action
from server.settings import load_settings
from tests.support.extensions import operations
from tests.support.servers import eventually, running_site, server_process
from tests.support.world import new_project

OURS = "tests.support.extensions"
RECORDER = f"{OURS}:Recorder"
STEPS = ["operation", "parse", "validate", "execute"]
WATCH = "subscription { taskChanges(project: 1, after: 0) { position } }"


@pytest.fixture(autouse=True)
async def _project(database):
    operations.clear()
    await new_project(database)


async def over_http(client, query):
    return (await client.post(query)).json()


async def over_socket(client, query):
    async with client.subscribe(query) as opened:
        message = await opened.receive()
    return {"errors": message["payload"]} if message["type"] == "error" else message["payload"]


async def over_events(client, query):
    headers = client.headers | {"accept": "text/event-stream"}
    async with client.http.stream("POST", f"{client.url}/graphql", json={"query": query}, headers=headers) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: "):
                return json.loads(line.removeprefix("data: "))


@pytest.mark.parametrize("send", [over_http, over_socket, over_events])
async def test_every_hook_runs_once_for_queries_and_mutations(database, send):
    async with running_site(database, extensions=RECORDER) as site:
        user = await site.client("user")
        assert await send(user, "{ project(number: 1) { name } }") == {
            "data": {"project": {"name": "Flood"}},
            "extensions": {"hooks": [*STEPS, "project", "name", "executed"]},
        }
        assert await send(user, "mutation { mapRandom(project: 1) { task { number } } }") == {
            "data": {"mapRandom": {"task": {"number": ANY}}},
            "extensions": {"hooks": [*STEPS, "mapRandom", "task", "number", "executed"]},
        }
    assert await database.value(text("SELECT count(*) FROM actions")) == 1


async def test_a_server_with_no_extensions_does_not_enter_strawberry(site):
    with patch("strawberry.Schema.execute", side_effect=AssertionError):
        assert await over_http(site.anonymous, "{ __typename }") == {"data": {"__typename": "Query"}}


async def test_strawberrys_tracing_runs_from_the_setting(site):
    name = "strawberry.extensions.tracing:ApolloTracingExtension"
    with server_process("--no-jobs", database_url=site.database.url, extensions=name) as process:
        response = await site.http.post(f"{process.url}/graphql", json={"query": "{ project(number: 1) { name } }"})
    assert response.json()["data"] == {"project": {"name": "Flood"}}
    assert ["project"] in [each["path"] for each in response.json()["extensions"]["tracing"]["execution"]["resolvers"]]


@pytest.mark.parametrize(
    ("name", "query", "code", "cause"),
    [
        ("strawberry.extensions:DisableIntrospection", "{ __schema { description } }", "INVALID_INPUT", "disabled"),
        (f"{OURS}:few_tokens", "{ project(number: 1) { name } }", "INVALID_INPUT", "5 tokens"),
        (f"{OURS}:MembersOnly", "{ __typename }", "FORBIDDEN", "Members only"),
    ],
)
async def test_an_extension_may_refuse(database, name, query, code, cause):
    async with running_site(database, extensions=name) as site:
        for send in (over_http, over_socket, over_events):
            assert (reply := await send(site.anonymous, query)).keys() == {"errors"}
            assert reply["errors"][0]["extensions"]["code"] == code
            assert cause in reply["errors"][0]["message"]
        assert await (await site.client("user"))("{ __typename }") == {"__typename": "Query"}


async def test_the_limits_hold(database):
    await new_project(database, 30, 10, description="x" * 50_000)
    lifting = f"strawberry.extensions:DisableValidation strawberry.extensions:ParserCache {RECORDER}"
    async with running_site(database, extensions=lifting) as site:
        for query, cause in [
            ("{" + "__typename " * 500 + "}", "more than 100 times"),
            ("{" + " ".join(f"a{n}: __schema {{ description }}" for n in range(4)) + "}", "cost"),
            ("{ project(number: 2) { tasks(first: 300) { nodes { project { description } } } } }", "reply"),
        ]:
            code, message = await site.anonymous.error(query)
            assert (code, cause in message) == ("TOO_LARGE", True)
        assert "nmae" in (await site.anonymous.error("{ projects { nodes { nmae } } }"))[1]


async def test_a_fault_is_masked_and_logged_once_and_extensions_see_its_cause(database, caplog):
    async with running_site(database, extensions=RECORDER) as site:
        await database.run(text("ALTER TABLE projects RENAME COLUMN imagery TO gone"))
        response = await site.anonymous.post("{ projects { nodes { name } } }")
    assert response.json()["errors"][0]["extensions"] == {"code": "INTERNAL", "key": "internal_error", "parameters": {}}
    assert "imagery" not in response.text
    assert "imagery" in str(operations[0].execution_context.result.errors[0].original_error)
    assert [record.name for record in caplog.records if record.levelname == "ERROR"] == ["server.transport.errors"]


async def test_a_fault_in_a_hook_is_masked(database, caplog):
    async with running_site(database, extensions=f"{OURS}:Faulty") as site:
        for reply in (await over_http(site.anonymous, "{ __typename }"), await over_socket(site.anonymous, WATCH)):
            assert reply["errors"][0]["extensions"] == {"code": "INTERNAL", "key": "internal_error", "parameters": {}}
            assert "password" not in str(reply)
    assert "password" in caplog.text


async def frames_for(site, names):
    """What each of these subscribers gets for one action, once all of them have caught up."""
    mapper = await site.client("mapper")
    await mapper.do("mapRandom(project: 1)")
    async with AsyncExitStack() as stack:
        sockets = [await stack.enter_async_context((await site.client(name)).subscribe(WATCH)) for name in names]
        for opened in sockets:
            await opened.data()
        before = len(operations)
        await (await site.client("second mapper")).do("mapRandom(project: 1)")
        return [(await opened.receive())["payload"] for opened in sockets], operations[before:]


async def test_hooks_run_for_each_subscriber_and_once_for_a_shared_frame(database):
    async with running_site(database, extensions=RECORDER) as site:
        frames, since = await frames_for(site, "abc")
    assert frames == [{"data": {"taskChanges": {"position": 2}}}] * 3
    assert [each.hooks for each in operations].count([*STEPS, "executed"]) == 3
    assert [each.hooks for each in since].count([*STEPS, "taskChanges", "position", "executed"]) == 1


async def test_a_frame_is_not_shared_once_a_hook_asks_who_the_viewer_is(database):
    async with running_site(database, extensions=f"{OURS}:Signing") as site:
        frames, _ = await frames_for(site, "abc")
    assert [frame["data"]["for"] for frame in frames] == ["a", "b", "c"]


async def test_an_extension_may_refuse_a_subscriber(database):
    async with running_site(database, extensions=f"{OURS}:MembersOnly") as site:
        user = await site.client("user")
        await user.do("mapRandom(project: 1)")
        assert await over_events(user, WATCH) == {"data": {"taskChanges": {"position": 1}}}
        async with site.anonymous.subscribe(WATCH) as opened:
            assert await opened.error() == "FORBIDDEN"


async def test_a_frame_waits_for_the_database_though_an_extension_hides_the_error(database):
    async with running_site(database, extensions="strawberry.extensions:MaskErrors") as site:
        await (await site.client("user")).do("mapRandom(project: 1)")
        query = "subscription { taskChanges(project: 1, after: 0) { actions { position } } }"
        async with AsyncExitStack() as stack:
            with patch.object(Action, "of", side_effect=DatabaseUnavailable(say("away", "Away."))) as failing:
                opened = await stack.enter_async_context(site.anonymous.subscribe(query))

                async def failed():
                    return failing.called

                await eventually(failed)
            assert await opened.data() == {"taskChanges": {"actions": [{"position": 1}]}}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nowhere:Tracing", "No module named 'nowhere'"),
        ("strawberry.extensions:MaxTokensLimiter", "max_token_count"),
        ("builtins:dict", "does not make a Strawberry SchemaExtension"),
    ],
)
def test_a_wrong_name_stops_the_start(monkeypatch, name, cause):
    monkeypatch.setenv("MAPLEDGER_EXTENSIONS", f"{RECORDER}, {name}")
    with pytest.raises(SetupError, match=f"MAPLEDGER_EXTENSIONS.*{name}.*{cause}"):
        load_settings()


def test_a_lambda_reaches_the_workers(monkeypatch):
    monkeypatch.setenv("MAPLEDGER_EXTENSIONS", f"{OURS}:few_tokens")
    assert pickle.loads(pickle.dumps(load_settings())).extensions == (f"{OURS}:few_tokens",)
