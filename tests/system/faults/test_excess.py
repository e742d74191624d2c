"""Each stated limit, exceeded by far, against one server process whose memory is watched."""

import asyncio
import base64
import math
import random
import threading
from contextlib import AsyncExitStack, contextmanager, suppress

import orjson
import psutil
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from db.core.engine import Database
from server.api.core.ids import encode
from tests.support.area_files import zipped
from tests.support.servers import ERRORS, Site, http_client, server_process
from tests.support.world import box, new_project

pytestmark = pytest.mark.slow

MB = 2**20
# The tests share a server, whose allocator keeps up to 400 MB from the large areas before.
MEMORY_CAP = 1_000 * MB
LONG = "x" * (20 * MB)
MANY = 50_000
PING = "{ __typename }"
WATCH = "subscription ($tasks: [Int!]) { taskChanges(project: 1, tasks: $tasks) { position } }"


@contextmanager
def watched(process):
    peak, done, server = [0], threading.Event(), psutil.Process(process.pid)

    def watch():
        while not done.wait(0.005):
            peak[0] = max(peak[0], server.memory_info().rss)
            if peak[0] > 2 * MEMORY_CAP:
                return server.kill()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        assert peak[0] < MEMORY_CAP


@pytest.fixture(scope="module")
def server(new_database):
    """With the default rate limit, which also turns on the limits on each client's sockets."""
    with new_database() as url, server_process(database_url=url, rate_limit=100) as process:

        async def set_scene():
            database = Database(url)
            await new_project(database, 40, 25, description="x" * 50_000)
            await database.close()

        asyncio.run(set_scene())
        process.database_url = url
        yield process


@pytest.fixture
async def site(server):
    database = Database(server.database_url)
    async with http_client() as http:
        with watched(server):
            yield Site(server.url, database, http)
        assert (await http.get(f"{server.url}/healthz")).status_code == 200
    await database.close()


async def refusal(client, query, **variables):
    """The code and the message, whether the request or the mutation was refused."""
    body, headers = orjson.dumps({"query": query, "variables": variables}), {"content-type": "application/json"}
    reply = (await client.http.post(f"{client.url}/graphql", content=body, headers=client.headers | headers)).json()
    if "errors" in reply:
        return reply["errors"][0]["extensions"]["code"], reply["errors"][0]["message"]
    (error,) = reply["data"]["result"]["userErrors"]
    return error["code"], error["message"]


_DOUBLING = " ".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(40))
_PAGES = "tasks(first: 1000) { nodes { project { "
QUERIES = {
    "characters": (PING + " " * (20 * MB), "100,000 characters"),
    "tokens": ("{ projects(bbox: [" + "1 " * 45_000 + "]) { totalCount } }", "15000 tokens"),
    "selections": ("{" + " ".join(f"a{n}" for n in range(14_000)) + "}", "1,000 selections"),
    "one name": ("{" + "__typename " * 999 + "}", "more than 100 times"),
    "spread fragments": (f"{{ ...f0 }} {_DOUBLING} fragment f40 on Query {PING}", "spread to more than"),
    "depth": ("{ project(number: 1) { task(number: 1) {" + "parent {" * 90 + "number" + "}" * 93, "15 deep"),
    "depth beyond the parser": ("{a" * 4_900 + "}" * 4_900, "too deeply"),
    "aliases": ("{" + " ".join(f"a{n}: __typename" for n in range(999)) + "}", "50 aliases"),
    "page": ("{ projects(first: 2147483647) { totalCount } }", "1,000 items"),
    "cost": ("{ project(number: 1) {" + _PAGES * 4 + "name" + "}" * 14, "limit is 100,000"),
    "reply": (
        "{ project(number: 1) {" + _PAGES + " ".join(f"a{n}: description" for n in range(50)) + "}" * 5,
        "10,000,000 characters",
    ),
}


@pytest.mark.parametrize("limit", QUERIES)
async def test_a_query(site, limit):
    query, cause = QUERIES[limit]
    code, message = await refusal(await site.client("admin"), query)
    assert (code, cause in message) == ("TOO_LARGE", True), message


_TOPIC = encode("Topic", 1)
TEXTS = {
    "createUser(name: $value)": "200",
    "createToken(label: $value)": "200",
    "createFolder(name: $value)": "200",
    "createForum(project: 1, title: $value)": "200",
    "createTrigger(project: 1, name: $value)": "200",
    "mapRandom(project: 1, key: $value)": "200",
    "commentOnTask(project: 1, task: 1, text: $value)": "5,000",
    'sendMessage(project: 1, toAll: true, subject: "a", body: $value)': "20,000",
    f'createPost(topic: "{_TOPIC}", body: $value)': "20,000",
    "updateProject(project: 1, changes: {name: $value})": "200",
    "updateProject(project: 1, changes: {description: $value})": "50,000",
    "updateProject(project: 1, changes: {instructions: $value})": "50,000",
    "updateProject(project: 1, changes: {taskInstructions: $value})": "5,000",
}


async def test_texts(site):
    admin = await site.client("admin")
    expected = "has 20,971,520 characters. The limit is %s."
    for call, limit in TEXTS.items():
        query = f"mutation ($value: String!) {{ result: {call} {{ {ERRORS} }} }}"
        code, message = await refusal(admin, query, value=LONG)
        assert (code, message.endswith(expected % limit)) == ("TOO_LARGE", True), (call, message)
    for field in ("projects", "users", "locations"):
        query = f"query ($value: String!) {{ {field}(search: $value) {{ totalCount }} }}"
        code, message = await refusal(admin, query, value=LONG)
        assert (code, message.endswith(expected % 200)) == ("TOO_LARGE", True), (field, message)


async def test_refused_texts_do_not_pile_up(site):
    admin, query = await site.client("admin"), "query ($value: String!) { projects(search: $value) { totalCount } }"
    for _ in range(MEMORY_CAP // len(LONG)):
        assert (await refusal(admin, query, value=LONG))[0] == "TOO_LARGE"


LISTS = {
    'sendMessage(project: 1, subject: "a", body: "a", to: $value)': ("User", "100 recipients"),
    "markMessages(ids: $value, read: true)": ("Message", "1,000 messages"),
    "deleteMessages(ids: $value)": ("Message", "1,000 messages"),
    "moveMessages(ids: $value)": ("Message", "1,000 messages"),
    "markNotifications(ids: $value)": ("Notification", "1,000 at once"),
    "checkTasks(project: 1, tasks: $value)": (None, "100 tasks"),
    "dismissFlags(project: 1, rule: FAST_FINISH, positions: $value)": (None, "100 flags"),
}


async def test_lists(site):
    admin, numbers = await site.client("admin"), list(range(1, MANY))
    for call, (kind, cause) in LISTS.items():
        query = f"mutation ($value: [{'ID' if kind else 'Int'}!]!) {{ result: {call} {{ {ERRORS} }} }}"
        code, message = await refusal(admin, query, value=[encode(kind, n) for n in numbers] if kind else numbers)
        assert (code, cause in message) == ("TOO_LARGE", True), (call, message)
    async with admin.subscribe(WATCH, tasks=numbers) as opened:
        assert "10,000 numbers" in (await opened.receive())["payload"][0]["message"]


async def test_a_list_as_long_as_a_body_can_hold(site):
    query = f"mutation ($value: [Int!]!) {{ result: checkTasks(project: 1, tasks: $value) {{ {ERRORS} }} }}"
    code, message = await refusal(await site.client("admin"), query, value=[1] * (12 * MB))
    assert (code, "50,000 items" in message) == ("TOO_LARGE", True), message


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ('createToken(label: "%s")', "100 tokens"),
        ('createFolder(name: "%s")', "100 folders"),
        ('createTrigger(project: 1, name: "%s", kinds: [BAD])', "20 triggers"),
    ],
)
async def test_things_that_a_user_keeps(site, call, cause):
    user, refused = await site.client(cause), []
    await (await site.client("admin")).do(f'addMember(project: 1, user: "{user.id}", role: MAPPER)')
    for batch in range(10):
        calls = " ".join(f"a{n}: {call % f'{batch} {n}'} {{ {ERRORS} }}" for n in range(30))
        refused += [error for each in (await user(f"mutation {{ {calls} }}")).values() for error in each["userErrors"]]
    assert len(refused) >= 300 - int(cause.split()[0])
    assert all(error["code"] == "TOO_LARGE" and cause in error["message"] for error in refused)


def _polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


def _features(geometries, **properties):
    features = [{"type": "Feature", "properties": properties, "geometry": each} for each in geometries]
    return {"type": "FeatureCollection", "features": features}


def _circle(vertices):
    turns = (2 * math.pi * n / vertices for n in range(vertices))
    return [[round(math.cos(turn), 7), round(math.sin(turn), 7)] for turn in turns]


def _scribble():
    chance = random.Random(0)
    return _polygon([[chance.random(), chance.random()] for _ in range(100_000)])


def _specks(count, size=1e-4):
    corners = ((n % 1_000 * 2, n // 1_000 * 2) for n in range(count))
    return [[[round(v * size, 6) for v in at] for at in ((x, y), (x + 1, y), (x, y + 1))] for x, y in corners]


def _nested(depth, value, wrap):
    for _ in range(depth):
        value = wrap(value)
    return value


def _zip(files):
    return {"file": {"name": "area.zip", "base64": base64.b64encode(zipped(files)).decode()}}


_SQUARE = box(0, 0, 1, 1)
AREAS = {
    "unpacked": (lambda: _zip({"a.geojson": b" " * (1_000 * MB)}), "", "250 MB"),
    "entries": (lambda: _zip({f"{n}.txt": "" for n in range(100_000)}), "", "10,000 entries"),
    "grid tasks": (lambda: {"geojson": box(0, 0, 20, 20)}, "zoom: 22", "200,000"),
    "feature tasks": (
        lambda: _zip({"a.geojson": orjson.dumps(_features(map(_polygon, _specks(240_000))))}),
        "layout: FEATURES",
        "200,000",
    ),
    "vertices": (lambda: {"geojson": _polygon([[0, 0], [1, 0], [1, 1]] * 400_000)}, "", "1,000,000 vertices"),
    "arrays": (lambda: {"geojson": _polygon([[0, 0], [1, 0], [1, 1]] * 1_300_000)}, "", "2,500,000 arrays"),
    "properties": (lambda: {"geojson": _features([_SQUARE], note=LONG)}, "", "100,000 bytes"),
    "crossings": (lambda: {"geojson": _scribble()}, "", "50,000 times"),
    "close edges": (
        lambda: {"geojson": _polygon([[n * 1e-6 + n % 2, n % 2] for n in range(200_000)] + [[2, 0]])},
        "",
        "30,000,000 pairs",
    ),
    "close rings": (lambda: {"geojson": _features([_SQUARE] * 50_000)}, "", "3,000,000 pairs"),
    "holes": (lambda: {"geojson": _polygon(_circle(400_000), *_specks(100_000))}, "", "too many holes"),
    "outline": (
        lambda: {"geojson": _features(box(0, n * 1e-6, 170, n * 1e-6 + 5e-7) for n in range(2_000))},
        "zoom: 15",
        "tiles long",
    ),
    "collections": (
        lambda: {"geojson": _nested(100, _SQUARE, lambda each: {"type": "GeometryCollection", "geometries": [each]})},
        "",
        "16",
    ),
    "nested properties": (lambda: {"geojson": _features([_SQUARE], a=_nested(200, 1, lambda a: [a]))}, "", "32 deep"),
    "zoom": (lambda: {"geojson": _SQUARE}, "zoom: 2147483647", "22"),
}


@pytest.mark.parametrize("limit", AREAS)
async def test_an_area(site, limit):
    area, options, cause = AREAS[limit]
    call = f'createProject(input: {{name: "Large", area: $area, {options}}})'
    query = f"mutation ($area: AreaInput!) {{ result: {call} {{ {ERRORS} }} }}"
    code, message = await refusal(await site.client("admin"), query, area=area())
    expected = "INVALID_INPUT" if limit in ("collections", "nested properties", "zoom") else "TOO_LARGE"
    assert (code, cause in message) == (expected, True), message


async def test_locations_in_a_load(site):
    call = 'loadLocations(area: {geojson: $area}, nameProperty: "name", kind: "plot")'
    query = f"mutation ($area: GeoJSON) {{ result: {call} {{ {ERRORS} }} }}"
    area = _features(map(_polygon, _specks(MANY)), name="Plot")
    code, message = await refusal(await site.client("admin"), query, area=area)
    assert (code, "10,000" in message) == ("TOO_LARGE", True), message


async def test_a_body(site):
    async def gigabyte():
        for _ in range(1_024):
            yield b" " * MB

    for client, cause in ((site.anonymous, "100,000 bytes"), (await site.client("admin"), "26,214,400 bytes")):
        headers = client.headers | {"content-type": "application/json"}
        response = await site.http.post(f"{site.url}/graphql", content=gigabyte(), headers=headers)
        assert (response.status_code, cause in response.text) == (413, True)


async def test_a_socket_message(site):
    admin = await site.client("admin")
    for client, size, cause in ((site.anonymous, MB - 100, "100,000 bytes"), (admin, 100 * MB, "1048576 bytes")):
        async with client.socket() as opened:
            with suppress(ConnectionClosed):
                await opened.send(type="ping", payload={"padding": "x" * size})
            await opened.raw.wait_closed()
            # The server does not read the rest, so a reset may overtake its word.
            code, reason = opened.raw.close_code, opened.raw.close_reason
            assert (code, cause in reason) == (1009, True) or (code, size) == (1006, 100 * MB)


async def test_operations_on_a_socket(site):
    async with (await site.client("busy")).socket() as opened:
        for id in range(5_000):
            await opened.send(type="subscribe", id=str(id), payload={"query": WATCH})
        refused = [await opened.receive() for _ in range(5_000 - 50)]
    assert {message["id"] for message in refused} == set(map(str, range(50, 5_000)))
    assert all("limit" in message["payload"][0]["message"] for message in refused)


async def test_sockets_of_a_user(site):
    user, refused = await site.client("many tabs"), []
    async with AsyncExitStack() as held:
        for _ in range(200):
            try:
                await held.enter_async_context(user.socket())
            except ConnectionClosed as closed:
                refused.append((closed.rcvd.code, closed.rcvd.reason))
    assert refused == [(1013, "You have too many open connections. The limit is 100.")] * 100


async def test_sockets_of_an_address(site):
    """They count from the handshake on, before they say who they are."""
    url = site.url.replace("http", "ws", 1) + "/graphql"
    sockets = [await connect(url, subprotocols=["graphql-transport-ws"], proxy=None) for _ in range(1_500)]
    await asyncio.gather(*(each.close() for each in sockets))
    assert (1013, "You have too many open connections. The limit is 1,000.") in {
        (each.close_code, each.close_reason) for each in sockets
    }


async def test_the_rate(site):
    hasty = await site.client("hasty")
    async with hasty.socket() as opened:
        replies = []
        for _ in range(50):
            for id in range(40):
                await opened.send(type="subscribe", id=f"{len(replies)} {id}", payload={"query": PING})
            ended = 0
            while ended < 40:
                replies.append(await opened.receive())
                ended += replies[-1]["type"] != "next"
    refused = [reply["payload"][0] for reply in replies if reply["type"] == "error"]
    assert {(error["extensions"]["code"], error["message"]) for error in refused} == {
        ("RATE_LIMITED", "Too many requests. The limit is 100 a second.")
    }
