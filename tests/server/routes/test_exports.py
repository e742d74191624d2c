import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta

import httpx
import pyogrio
import pytest
import shapely

from db import comment, ensure_user, finish, map_task, split, undo
from db.accounts.tokens import authenticate
from db.core.errors import DatabaseUnavailable
from db.core.words import say
from db.projects.edit import delete_project, update_project
from db.reports.exports import pages
from db.reports.exports.files import history_csv, tasks_geojson
from db.reports.statistics import set_public_statistics
from server.routes import exports
from server.routes.maps import ROUTES
from tests.support.servers import eventually
from tests.support.world import grid_area, new_project, run_jobs


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 2)


async def download(site, project, field):
    admin = await site.client("admin")
    response = await site.http.get((await admin(f"{{ project(number: {project}) {{ {field} }} }}"))["project"][field])
    assert response.status_code == 200
    return response.content


def table(content, **dialect):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


async def test_a_hidden_project_answers_like_a_missing_one_on_every_route(site):
    admin, outsider = await site.client("admin"), await site.client("outsider")
    hidden = [await new_project(site.database, **{option: True}) for option in ("private", "draft")]
    public = await new_project(site.database)

    async def answer(route, project, headers):
        resource = route.path.partition("{project}/")[2].format(task=1, z=0, x=0, y=0)
        name = resource if resource.endswith(("csv", "geojson")) else resource.split(".")[0].removesuffix("/0/0/0")
        key = site.services.signer.sign(f"projects/{project}/{name}", [outsider.user.id, outsiders_token])
        url = site.url + route.path.format(key=key, project=project, task=1, z=0, x=0, y=0)
        response = await site.http.get(url, headers=headers)
        return response.status_code, response.content, {k: v for k, v in response.headers.items() if k != "date"}

    outsiders_token = (await authenticate(site.database, outsider.token)).token
    for route in ROUTES:
        for headers in ({}, outsider.headers | {"If-None-Match": "*"}):
            missing = await answer(route, 999, headers)
            assert missing[0] == 404 and b"no such project" in missing[1]
            assert [await answer(route, project, headers) for project in hidden] == [missing, missing], route.path
        assert (await answer(route, public, {}))[0] == 200
        if "{key}" not in route.path:
            status, _, headers = await answer(route, hidden[0], admin.headers)
            assert status == 200 and headers["cache-control"] in ("private, no-cache", "no-store")


async def test_tasks_as_geojson(site):
    admin = (await site.client("admin")).user
    project = await new_project(site.database, private=True)
    for task in (1, 2):
        await map_task(site.database, admin, project, task)
        await split(site.database, admin, project, task)
    await map_task(site.database, admin, project, 3)
    await comment(site.database, admin, project, 3, "Clouds")

    content = await download(site, project, "tasksGeojsonUrl")
    features = json.loads(content)["features"]
    assert [feature["id"] for feature in features] == list(range(3, 13))
    expected = {"number": 3, "state": "LOCKED_FOR_MAPPING", "x": 39_102, "y": 36_400, "z": 16, "properties": None}
    assert features[0]["properties"] == expected
    ground = sum(shapely.geometry.shape(feature["geometry"]).area for feature in features)
    assert ground == pytest.approx(shapely.geometry.shape(grid_area(4)).area)
    assert pyogrio.read_info(io.BytesIO(content))["features"] == 10


async def test_work_during_an_export_is_not_in_it(database):
    project = await new_project(database)
    admin = await ensure_user(database, "admin")
    pieces = tasks_geojson(database, project)
    start = await anext(pieces) + await anext(pieces)
    await map_task(database, admin, project, 4)
    await split(database, admin, project, 4)
    exported = json.loads(start + "".join([piece async for piece in pieces]))
    assert exported["position"] == 0
    assert [(f["id"], f["properties"]["state"]) for f in exported["features"]] == [(n, "TO_MAP") for n in range(1, 5)]


async def test_no_cell_of_the_history_is_a_formula(site):
    project = await new_project(site.database)
    user = await ensure_user(site.database, "=Zoë")
    harmless = ['Straße, "東京"\r\nnext', "a-b = c"]
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "\uff1d1", "a;=1", 'a;"=1', "a\n=1", "a\r-1", "a\t=1"]
    for text in harmless + risky:
        await comment(site.database, user, project, 2, text)

    content = await download(site, project, "historyCsvUrl")
    heading, *rows = table(content)
    assert heading == ["position", "at_utc", "task", "kind", "state", "user", "undoes", "text"]
    assert [int(row[0]) for row in rows] == list(range(1, 14))
    assert rows[0][2:7] == ["2", "COMMENT", "TO_MAP", "'=Zoë", ""]
    assert abs(datetime.fromisoformat(rows[0][1] + "Z") - datetime.now(UTC)) < timedelta(minutes=5)
    assert [row[7] for row in rows[:2]] == harmless
    assert [row[7].replace("'", "") for row in rows[2:]] == risky
    for delimiter in ",;\t":
        cells = [cell.strip() for row in table(content, delimiter=delimiter) for cell in row]
        assert [cell for cell in cells if cell.startswith(tuple("=+-@\uff1d"))] == []


async def test_the_bytes_of_a_history_longer_than_a_page(database):
    project, user = await new_project(database, 12), await ensure_user(database, "Ann, {u1}")
    await comment(database, user, project, 1, '{t1} {0} {} "so"')
    for task in range(1, 13):
        await map_task(database, user, project, task)
        await finish(database, user, project, task)
    await undo(database, user, project, 12)

    written = "".join([piece async for piece in history_csv(database, project)])
    _, *lines, end = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "AT", written).split("\r\n")
    assert [int(line.split(",")[0]) for line in lines] == list(range(1, 27)) and end == ""
    assert lines[0] == '1,AT,1,COMMENT,TO_MAP,"Ann, {u1}",,"{t1} {0} {} ""so"""'
    assert lines[-2:] == ['25,AT,12,FINISH,TO_CHECK,"Ann, {u1}",,', '26,AT,12,UNDO,TO_MAP,"Ann, {u1}",25,']


async def test_contributors_leave_out_those_who_opted_out(site):
    project = await new_project(site.database, 5)
    users = [await ensure_user(site.database, name) for name in ("ann", "shy", "-bo", "cy")]
    for task, user in enumerate([*users, users[0]], 1):
        await map_task(site.database, user, project, task)
        await finish(site.database, user, project, task)
    await run_jobs(site.database, "cache_builder", "work_queue")
    await set_public_statistics(site.database, users[1], False)
    rows = table(await download(site, project, "contributorsCsvUrl"))
    assert [row[:3] for row in rows] == [
        ["user", "mapped", "checked"],
        ["ann", "2", "0"],
        ["'-bo", "1", "0"],
        ["cy", "1", "0"],
    ]


@pytest.mark.parametrize("event", ["hidden", "deleted", "outage"])
async def test_trouble_midway_breaks_the_transfer(site, monkeypatch, caplog, event):
    admin = (await site.client("admin")).user
    project = await new_project(site.database)

    async def troubled(db, *arguments):
        async for page in pages.feature_pages(db, *arguments):
            yield page
            if event == "hidden":
                await update_project(site.database, admin, project, {"private": True})
            elif event == "deleted":
                await delete_project(site.database, admin, project, "Flood")
                return
            else:
                raise DatabaseUnavailable(say("away", "Away"))

    monkeypatch.setattr("db.reports.exports.files.feature_pages", troubled)
    received = b""
    with pytest.raises(httpx.RemoteProtocolError):
        async with site.http.stream("GET", f"{site.url}/projects/{project}/tasks.geojson") as response:
            async for chunk in response.aiter_bytes():
                received += chunk
    assert received.count(b'"Feature"') == 2 and not received.endswith(b"]}\n")
    assert f"A download from project {project} was broken off" in caplog.text
    assert "Traceback" not in caplog.text


async def test_an_outage_before_the_first_piece_is_answered_with_503(site, monkeypatch):
    async def away(*_):
        raise DatabaseUnavailable(say("away", "Away"))

    monkeypatch.setattr("db.reports.exports.files.get_end", away)
    response = await site.http.get(f"{site.url}/projects/{await new_project(site.database)}/history.csv")
    assert (response.status_code, response.headers["retry-after"]) == (503, "1")
    assert site.services.throttle.open_sockets == 0


async def test_a_client_that_stops_reading_holds_no_connection_and_little_memory(site, monkeypatch):
    project = await new_project(site.database)
    written = []

    async def large(db, project):
        for _ in range(200):
            written.append(await pages.get_end(db, project))
            yield "x" * 2**20

    async def stalled():
        """Each of these requests takes the server about as much work as a page of the export."""
        before = len(written)
        for _ in range(10):
            await site.anonymous(f"{{ project(number: {project}) {{ name }} }}")
        return 0 < before == len(written) and site.services.db.connections_in_use() == 0

    async def closed():
        return site.services.throttle.open_sockets == 0

    monkeypatch.setitem(exports._FILES, "history.csv", (large, "text/csv"))
    async with site.http.stream("GET", f"{site.url}/projects/{project}/history.csv"):
        await eventually(stalled)
        assert site.services.throttle.open_sockets == 1
    await eventually(closed)
    assert len(written) < 50
