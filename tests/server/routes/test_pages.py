"""A browser that uses another name for this machine is sent to the public URL."""

import pytest

from tests.support.servers import running_site

PUBLIC = "http://127.0.0.1:8000"
BROWSER = {"accept": "text/html,*/*;q=0.8"}


async def test_pages_move_once_and_nothing_else_does(database):
    async with running_site(database, public_url=PUBLIC, osm_client_id="ours") as site:

        async def moved_to(path, host, method="GET", headers=BROWSER):
            response = await site.http.request(method, f"{site.url}{path}", headers=headers | {"host": host})
            assert response.status_code != 500
            return response.headers["location"] if response.status_code == 307 else None

        for host in ("localhost:8000", "LOCALHOST:8000", "[::1]:8000", "0.0.0.0:8000"):
            for path in ("/?", "/graphql?", "/auth/link?code=a%26b&", "/auth/osm?next=%2Fprojects&"):
                assert await moved_to(path, host) == f"{PUBLIC}{path}redirected=1"
                # What a proxy that sets the Host header would pass on next.
                assert await moved_to(f"{path}redirected=1", host) is None
        for host in ("127.0.0.1:8000", "localhost:9000", "localhost", "maps.example.org:8000", "localhost:x", "["):
            assert await moved_to("/", host) is None
        for path in ("/healthz", "/readyz", "/graphql?query={__typename}"):
            assert await moved_to(path, "localhost:8000") is None
        assert await moved_to("/", "localhost:8000", headers={"accept": "*/*"}) is None
        assert await moved_to("/auth/link", "localhost:8000", "POST") is None


@pytest.mark.parametrize(("public", "status"), [("http://localhost:8000", 307), ("http://maps.example.org:8000", 200)])
async def test_only_a_public_url_on_this_machine_draws_browsers(database, public, status):
    async with running_site(database, public_url=public) as site:
        response = await site.http.get(f"{site.url}/auth/link", headers=BROWSER | {"host": "127.0.0.1:8000"})
        assert response.status_code == status
