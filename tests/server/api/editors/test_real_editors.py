"""Each editor is given the links of a private project, and must show the right ground."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from db import Layout, create_project
from db.projects.edit import update_project
from tests.support.editors import browser_editor, josm, stand_in
from tests.support.servers import eventually
from tests.support.world import box

pytestmark = pytest.mark.slow

BOX = [10, 50, 10.004, 50.002]
COMMENT = "Häuser & Wege + #x=1"


@pytest.fixture
def server(tmp_path):
    with stand_in(tmp_path) as server:
        yield server


@pytest.fixture
async def task(site, server):
    admin = await site.client("admin")
    project = (await create_project(site.database, admin.user, "One", box(*BOX), layout=Layout.FEATURES)).id
    imagery = f"tms[0:14]{server.url}/tiles/{{z}}/{{x}}/{{y}}.png?a=1&b=2"
    settings = {"imagery": imagery, "changeset_comment": COMMENT, "private": True}
    await update_project(site.database, admin.user, project, settings)
    fields = "idUrl rapidUrl josmUrls osmUrl imageryTemplate changesetComment"
    return (await admin(f"{{ project(number: {project}) {{ task(number: 1) {{ {fields} }} }} }}"))["project"]["task"]


async def tile_zooms(server):
    """Waits for the first request for the project's imagery."""

    async def zooms():
        return {int(zoom) for zoom in re.findall(r"/tiles/(\d+)/\d+/\d+\.png\?a=1&b=2", " ".join(server.paths))}

    return await eventually(zooms, 120)


async def test_id(task, server):
    async with browser_editor("id", server, task["idUrl"]) as page:
        await page.locator(".layer-mapdata path.stroke.LineString").wait_for(state="attached")
        assert await tile_zooms(server)
        assert await page.evaluate("context.map().center()") == pytest.approx([10.002, 50.001])
        assert await page.evaluate("context.defaultChangesetComment()") == task["changesetComment"]


async def test_rapid(task, server):
    async with browser_editor("rapid", server, task["rapidUrl"]) as page:
        await page.wait_for_function("window.rapidContext?.systems.rapid?.taskExtent", polling=100)
        assert await page.evaluate("rapidContext.systems.rapid.taskExtent.rectangle()") == BOX
        assert await page.evaluate("rapidContext.systems.gfx.scene.layers.get('custom-data').enabled")
        comment = await page.evaluate("rapidContext.systems.urlhash.initialHashParams.get('comment')")
        assert comment == task["changesetComment"]

        # Once Rapid reads a template from the link, the console need not offer it for pasting.
        assert await page.evaluate("rapidContext.systems.imagery.baseLayerSource().id") != "custom"
        await page.locator(".layer-custom .layer-browse").first.dispatch_event("click")
        await page.locator(".settings-custom-background textarea").fill(task["imageryTemplate"])
        await page.locator(".settings-custom-background .ok-button").dispatch_event("click")
        assert await tile_zooms(server)


async def test_josm(task, site, server, tmp_path):
    async with josm(server, tmp_path) as (remote_control, log):

        async def logged(text):
            async def found():
                return text in log.read_text()

            await eventually(found, 120)

        await logged("Accepting remote connections")
        for url in task["josmUrls"]:
            # JOSM closes each connection without saying so.
            command = url.replace("http://127.0.0.1:8111", remote_control)
            response = await site.http.get(command, headers={"Connection": "close"})
            assert response.status_code == 200, response.text
        await logged(f"GET {task['osmUrl']} -> HTTP/1.1 200")
        await logged("/api/0.6/map")
        (download,) = (path for path in server.paths if "/map?" in path)
        assert [float(side) for side in parse_qs(urlsplit(download).query)["bbox"][0].split(",")] == BOX
        # The task fills the window at about zoom 18. JOSM logs that it skips `max_zoom`, but obeys it.
        assert max(await tile_zooms(server)) == 14
