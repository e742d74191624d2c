"""What Apollo Client and urql expect of a server."""

import json

import pytest

from tests.support.servers import running_site

PING = {"query": "{ __typename }"}
GRAPHQL_JSON = "application/graphql-response+json"
ACCEPTED = [(f"{GRAPHQL_JSON},application/json;q=0.9", GRAPHQL_JSON), ("*/*", "application/json")]
HASH = {"persistedQuery": {"version": 1, "sha256Hash": "0" * 64}}


async def test_a_preflight_allows_the_clients_headers_for_an_allowed_origin_only(database):
    wanted = (
        "apollo-require-preflight,apollographql-client-name,apollographql-client-version,"
        "authorization,content-type,x-apollo-operation-name"
    )
    asking = {"access-control-request-method": "POST", "access-control-request-headers": wanted}
    async with running_site(database, allowed_origins="https://maps.example.org") as site:
        allowed, other = [
            await site.http.options(f"{site.url}/graphql", headers=asking | {"origin": origin})
            for origin in ("https://maps.example.org", "https://other.example")
        ]
    assert (allowed.status_code, allowed.headers["access-control-allow-headers"]) == (200, wanted)
    assert other.status_code == 400
    assert "access-control-allow-origin" not in other.headers


@pytest.mark.parametrize(("accept", "media_type"), ACCEPTED)
async def test_every_refusal_has_the_media_type_that_was_asked_for(database, accept, media_type):
    async with running_site(database) as site:
        url, headers = f"{site.url}/graphql", {"accept": accept}
        replies = [
            await site.http.post(url, json=PING, headers=headers | {"authorization": "Bearer wrong"}),
            await site.http.get(url, params={"query": "mutation { __typename }"}, headers=headers),
            await site.http.post(url, content="{}", headers=headers),
        ]
    async with running_site(database, rate_limit=0.5) as site:
        replies += [[await site.http.post(f"{site.url}/graphql", json=PING, headers=headers) for _ in range(6)][-1]]
    assert [reply.status_code for reply in replies] == [401, 405, 415, 429]
    assert {reply.headers["content-type"] for reply in replies} == {f"{media_type}; charset=utf-8"}


@pytest.mark.parametrize("accept", [accept for accept, _ in ACCEPTED])
async def test_a_hash_alone_is_answered_so_that_the_client_sends_the_query(site, accept):
    url, headers = f"{site.url}/graphql", {"accept": accept}
    for reply in (
        await site.http.post(url, json={"extensions": HASH}, headers=headers),
        await site.http.get(url, params={"extensions": json.dumps(HASH)}, headers=headers),
    ):
        assert [error["message"] for error in reply.json()["errors"]] == ["PersistedQueryNotSupported"]
    reply = await site.http.post(url, json=PING | {"extensions": HASH}, headers=headers)
    assert reply.json() == {"data": {"__typename": "Query"}}
