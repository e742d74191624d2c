from unittest.mock import ANY

import pytest
from sqlalchemy import text
from websockets.exceptions import ConnectionClosed, InvalidStatus

from db import ensure_user
from server.runtime.throttle import Throttle, Throttled, address_client
from server.transport.sockets import MAX_OPERATIONS
from tests.support.servers import Client, running_site, server_process
from tests.support.world import new_project, refused

PING = "{ __typename }"


async def test_tokens_are_stored_hashed_and_can_be_revoked(site):
    user = await site.client("user")
    second = Client(site.http, site.url, (await user.do('createToken(label: "script")', "token"))["token"])
    stored = await site.database.value(text("SELECT string_agg(tokens::text, '') FROM tokens"))
    assert second.token not in stored
    assert second.token.encode().hex() not in stored
    newest, oldest = (await user("{ viewer { tokens { nodes { id label current } } } }"))["viewer"]["tokens"]["nodes"]
    assert (newest["label"], newest["current"], oldest["current"]) == ("script", False, True)
    assert await (await site.client("other")).refusal(f'revokeToken(token: "{newest["id"]}")') == "NOT_FOUND"
    async with second.socket() as opened:
        await user.do(f'revokeToken(token: "{newest["id"]}")')
        await opened.send(type="subscribe", id="1", payload={"query": PING})
        assert await opened.error() == "UNAUTHENTICATED"
    assert (await second.post(PING)).status_code == 401
    with pytest.raises(ConnectionClosed, match="4403"):
        async with second.socket():
            pass


async def test_operations_beyond_the_limits_are_refused_before_they_run(site):
    doubling = " ".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(30))
    for query, cause in [
        ("{ project(number: 1) { task(number: 1) {" + "parent {" * 14 + "number" + "}" * 17, "deep"),
        ("{" + " ".join(f"a{n}: __typename" for n in range(51)) + "}", "aliases"),
        ("{ projects(first: 1001) { totalCount } }", "1,000"),
        (f"{{ ...f0 }} {doubling} fragment f30 on Query {{ __typename }}", "spread"),
        ("{" + "__typename " * 500 + "}", "more than 100 times"),
        ("{ a" * 3_000 + "}" * 3_000, "deep"),
    ]:
        _, message = await site.anonymous.error(query)
        assert cause in message.lower()


async def test_body_and_text_limits(site):
    await new_project(site.database)
    user = await site.client("user")
    assert (await site.anonymous.post(PING, padding="x" * 200_000)).status_code == 413
    assert (await user.post(PING, padding="x" * 20_000_000)).status_code == 200

    async def endless():
        for _ in range(30):
            yield b" " * 2**20

    headers = user.headers | {"content-type": "application/json"}
    assert (await site.http.post(f"{site.url}/graphql", content=endless(), headers=headers)).status_code == 413
    assert await user.refusal(f'commentOnTask(project: 1, task: 1, text: "{"x" * 5_001}")') == "TOO_LARGE"


async def test_users_behind_one_address_have_their_own_rate_limits(database):
    async with running_site(database, rate_limit=0.5) as site:
        for client in (site.anonymous, await site.client("first"), await site.client("second")):
            statuses = [(await client.post(PING)).status_code for _ in range(4)]
            assert (statuses[0], statuses[-1]) == (200, 429)
        assert (await client.error(PING))[0] == "RATE_LIMITED"


def test_an_allowance_refills_and_idle_clients_are_forgotten():
    throttle = Throttle(rate=4, max_sockets=1)
    for _ in range(8):
        throttle.count_request(1, now=0)
    with pytest.raises(Throttled):
        throttle.count_request(1, now=0)
    throttle.count_request(1, now=0.25)
    throttle.count_request(2, now=10)
    assert list(throttle._repaid_at) == [2]
    assert address_client("2001:db8::1") == address_client("2001:db8::2") != address_client("2001:db8:1::1")


@pytest.mark.slow
@pytest.mark.parametrize(("trusted", "last_status"), [("", 429), ("127.0.0.0/8", 200)])
async def test_forwarded_addresses_count_only_from_trusted_proxies(site, trusted, last_status):
    with server_process(database_url=site.database.url, rate_limit=0.5, trusted_proxies=trusted) as process:
        for n in range(4):
            headers = {"x-forwarded-for": f"192.0.2.{n}"}
            response = await site.http.post(f"{process.url}/graphql", json={"query": PING}, headers=headers)
    assert response.status_code == last_status


async def test_limits_on_sockets_and_their_operations(database):
    await new_project(database)
    watch = {"query": "subscription { taskChanges(project: 1) { position } }"}
    async with running_site(database, max_sockets=1) as site, site.anonymous.socket() as opened:
        for id in range(MAX_OPERATIONS + 1):
            await opened.send(type="subscribe", id=str(id), payload=watch)
        assert (await opened.receive())["id"] == str(MAX_OPERATIONS)
        with pytest.raises(ConnectionClosed, match="1013"):
            async with site.anonymous.socket():
                pass
        stream = await site.http.post(f"{site.url}/graphql", json=watch, headers={"accept": "text/event-stream"})
        assert stream.status_code == 429


@pytest.mark.parametrize("message", ["[]", "nonsense", '{"type": "subscribe", "id": [], "payload": {}}'])
async def test_a_malformed_socket_message_closes_it_by_the_protocol(site, message):
    async with site.anonymous.socket() as opened:
        await opened.raw.send(message)
        with pytest.raises(ConnectionClosed, match="4400"):
            await opened.receive()


async def test_only_allowed_origins_may_call_from_a_browser(database):
    async with running_site(database, allowed_origins="https://Maps.example.org/") as site:
        for origin, allowed in (("https://maps.example.org", True), ("https://other.example", False)):
            response = await site.http.post(f"{site.url}/graphql", json={"query": PING}, headers={"origin": origin})
            assert ("access-control-allow-origin" in response.headers) is allowed
        async with site.anonymous.socket(origin="https://maps.example.org"):
            pass
        with pytest.raises(InvalidStatus, match="403"):
            async with site.anonymous.socket(origin="https://other.example"):
                pass


async def test_unexpected_errors_are_logged_and_masked_but_mistakes_are_named(site, caplog):
    assert "nmae" in (await site.anonymous.error("{ projects { nodes { nmae } } }"))[1]
    await site.database.run(text("ALTER TABLE projects RENAME COLUMN imagery TO gone"))
    code, message = await site.anonymous.error("{ projects { nodes { name } } }")
    assert code == "INTERNAL"
    assert "imagery" not in message
    assert "imagery" in caplog.text


async def test_a_long_text_asked_for_many_times_is_refused(site):
    await new_project(site.database, 30, 10, description="x" * 50_000)
    query = "{ project(number: 1) { tasks(first: 300) { nodes { project { description } } } } }"
    assert await site.anonymous.error(query) == ("TOO_LARGE", ANY)


@pytest.mark.parametrize("name", ["\u200b", "admin\ufeff", "\u200d", "anonymous 4", "two\nlines"])
async def test_a_name_cannot_be_a_disguise(database, name):
    with refused("INVALID_INPUT"):
        await ensure_user(database, name)


@pytest.mark.slow
async def test_a_stopping_server_ends_event_streams_so_that_clients_reconnect(site):
    await new_project(site.database)
    body, headers = {"query": "subscription { taskChanges(project: 1) { position } }"}, {"accept": "text/event-stream"}
    with server_process(database_url=site.database.url) as process:
        async with site.http.stream("POST", f"{process.url}/graphql", json=body, headers=headers) as response:
            process.terminate()
            assert await response.aread() == b":\n\n"
