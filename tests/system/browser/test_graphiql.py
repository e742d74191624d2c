"""GraphiQL in a real browser. `open_page` also fails on a foreign request or a broken content policy."""

import asyncio
import json
import re
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from tests.support.browser import open_page
from tests.support.servers import mapledger, server_process

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("graphiql")
    with server_process("--demo", data_dir=data_dir) as server:
        token = mapledger("token", "ada", "--demo", data_dir=data_dir).stdout.strip()
        yield SimpleNamespace(url=f"{server.url}/graphql", token=token)


async def run_example(page, name):
    # The button gets its menu only once the editor has loaded and parsed the examples.
    await page.get_by_role("button", name="Execute query").and_(page.locator("[aria-haspopup=menu]")).click()
    await page.get_by_role("menuitem", name=name).click()


async def stop(page):
    await page.get_by_role("button", name="Stop query").click()


async def expect_result(page, text):
    await expect(page.get_by_label("Result Window")).to_contain_text(text)


async def type_headers(page, **headers):
    await page.get_by_label("Headers", exact=True).locator(".CodeMirror:visible").click()
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.insert_text(json.dumps(headers))


async def subscribe(page):
    """Starts the example, and returns the payload of its connection_init once it has subscribed."""
    frames = asyncio.Queue()
    page.once("websocket", lambda socket: socket.on("framesent", lambda frame: frames.put_nowait(frame)))
    await run_example(page, "TaskChanges")
    async with asyncio.timeout(20):
        init, request = json.loads(await frames.get()), json.loads(await frames.get())
    assert (init["type"], request["type"]) == ("connection_init", "subscribe")
    return init["payload"]


async def authorization_sent(page):
    async with page.expect_request(lambda request: "Projects" in (request.post_data or "")) as sent:
        await run_example(page, "Projects")
    return await (await sent.value).header_value("Authorization")


async def test_the_examples_run(demo):
    async with open_page(demo.url) as page:
        await run_example(page, "Projects")
        await expect_result(page, '"percentMapped"')

        await subscribe(page)
        await expect_result(page, '"taskNumber"')
        await stop(page)

        await run_example(page, "MapRandom")
        await expect_result(page, "UNAUTHENTICATED")
        await type_headers(page, Authorization=f"Bearer {demo.token}")
        await run_example(page, "MapRandom")
        await expect_result(page, "LOCKED_FOR_MAPPING")


async def test_the_current_token_reaches_both_transports(demo):
    bearer = f"Bearer {demo.token}"
    async with open_page(demo.url) as page:
        await expect(page.get_by_label("Headers", exact=True)).to_contain_text('"Authorization": "Bearer "')
        for typed, expected in [
            (None, None),
            ({"Authorization": bearer}, bearer),
            ({"Authorization": ""}, None),
            ({"authorization": bearer}, bearer),
        ]:
            if typed:
                await type_headers(page, **typed)
            assert await authorization_sent(page) == expected
            assert (await subscribe(page)).get("Authorization") == expected
            await stop(page)

        await page.reload()
        await expect(page.get_by_label("Headers", exact=True)).to_contain_text('"Authorization": "Bearer "')
        assert demo.token not in await page.evaluate("JSON.stringify(localStorage)")


async def test_a_wrong_token_shows_its_refusal(demo):
    async with open_page(demo.url) as page:
        await type_headers(page, Authorization="Bearer wrong")
        await run_example(page, "Projects")
        await expect_result(page, "UNAUTHENTICATED")
        await run_example(page, "TaskChanges")
        await expect_result(page, "The socket closed: 4403")


async def test_the_documentation_and_dialogs_open(demo):
    async with open_page(demo.url) as page:
        await page.get_by_role("button", name="Show Documentation Explorer").click()
        await page.get_by_role("link", name="Mutation", exact=True).first.click()
        await expect(page.get_by_role("link", name="mapRandom", exact=True)).to_be_visible()
        await page.get_by_role("button", name="Open settings dialog").click()
        await expect(page.get_by_role("dialog")).to_contain_text("Theme")


async def test_the_policy_stops_an_injected_script(demo):
    with pytest.raises(AssertionError, match="script-src-elem blocked inline"):
        async with open_page(demo.url) as page:
            await page.evaluate(
                "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
            )
            await run_example(page, "Projects")
            assert await page.evaluate("window.ran") is None


async def test_it_works_under_a_proxy_prefix(demo):
    upstream = urlsplit(demo.url)
    unprefixed = []

    async def relay(reader, writer):
        while chunk := await reader.read(65536):
            unprefixed.extend(re.findall(rb"^(?:GET|POST) /(?!maps/)\S*", chunk))
            writer.write(re.sub(rb"^(GET|POST) /maps/", rb"\1 /", chunk))
        writer.close()

    async def connect(reader, writer):
        upstream_reader, upstream_writer = await asyncio.open_connection(upstream.hostname, upstream.port)
        await asyncio.gather(relay(reader, upstream_writer), relay(upstream_reader, writer))

    async with await asyncio.start_server(connect, "127.0.0.1") as proxy:
        port = proxy.sockets[0].getsockname()[1]
        async with open_page(f"http://127.0.0.1:{port}/maps/graphql") as page:
            await run_example(page, "Projects")
            await expect_result(page, '"percentMapped"')
            await subscribe(page)
            await expect_result(page, '"taskNumber"')
    assert unprefixed == []
