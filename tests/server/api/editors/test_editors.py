import io
import time
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pyogrio.raw
import pytest
import shapely

from db import Layout, create_project
from db.access.rights import Role
from db.accounts.tokens import authenticate, issue_token, revoke_token
from db.core.task_ids import task_id
from db.projects.edit import update_project
from db.projects.members import add_member, remove_member
from server.api.core.context import Context
from server.api.core.links import load_task
from tests.support.servers import running_site
from tests.support.world import box, new_project

LINKS = "idUrl rapidUrl josmUrls gpxUrl osmUrl changesetComment"
ISLANDS = (shapely.box(10, 0, 10.04, 0.04) - shapely.box(10.01, 0.01, 10.02, 0.02)) | shapely.box(10.05, 0, 10.06, 0.01)
ACROSS_180 = box(179.99, -17, -179.98, -16.99)


async def task_of(client, project, fields=LINKS):
    return (await client(f"{{ project(number: {project}) {{ task(number: 1) {{ {fields} }} }} }}"))["project"]["task"]


async def one_task(admin, database, geometry, properties=None):
    feature = {"type": "Feature", "geometry": geometry, "properties": properties}
    return (await create_project(database, admin.user, "One", feature, layout=Layout.FEATURES)).id


def parameters(text):
    """As iD reads them: a plus is no space."""
    return {name: unquote(value) for name, value in (pair.split("=") for pair in text.split("&"))}


def command(url):
    assert url.startswith("http://127.0.0.1:8111/")
    return urlsplit(url).path, parameters(urlsplit(url).query)


async def test_links_carry_the_outline_the_imagery_and_the_comment(database):
    async with running_site(database, public_url="https://maps.example.org/ledger") as site:
        admin = await site.client("admin")
        project = await one_task(admin, database, box(10, 50, 10.004, 50.002))
        template = "https://tiles.example.org/{z}/{x}/{ty}.png?key=a&b=c"
        settings = {"imagery": f"tms[3,19]:{template}", "changeset_comment": "Häuser & Wege + #x=1"}
        await update_project(database, admin.user, project, settings)
        task = await task_of(site.anonymous, project)
        await update_project(database, admin.user, project, {"imagery": "Bing", "changeset_comment": ""})
        named = await task_of(site.anonymous, project)

    comment = f"Häuser & Wege + #x=1 #mapledger-project-{project}"
    outline = f"https://maps.example.org/ledger/projects/{project}/tasks/1"
    assert (task["gpxUrl"], task["osmUrl"], task["changesetComment"]) == (f"{outline}.gpx", f"{outline}.osm", comment)
    known = template.replace("{ty}", "{-y}")
    shared = {"map": "17/50.001000/10.002000", "comment": comment, "background": f"custom:{known}"}
    for field, editor, name in (
        ("idUrl", "https://www.openstreetmap.org/edit?editor=id", "gpx"),
        ("rapidUrl", "https://rapideditor.org/edit", "data"),
    ):
        address, fragment = task[field].split("#")
        assert (address, parameters(fragment)) == (editor, shared | {name: task["gpxUrl"]})

    paths, (imported, imagery, loaded) = zip(*map(command, task["josmUrls"]), strict=True)
    assert paths == ("/import", "/imagery", "/load_and_zoom")
    assert imported.popitem() == ("url", task["osmUrl"])
    assert imagery.popitem() == ("url", known)
    assert (imagery["type"], imagery["min_zoom"], imagery["max_zoom"]) == ("tms", "3", "19")
    assert [float(loaded[side]) for side in ("left", "bottom", "right", "top")] == [10, 50, 10.004, 50.002]
    assert (loaded["changeset_comment"], loaded["new_layer"]) == (comment, "true")

    assert "&background=Bing&" in named["idUrl"]
    assert command(named["josmUrls"][1]) == ("/imagery", {"id": "Bing"})
    assert named["changesetComment"] == f"#mapledger-project-{project}"


async def test_imagery_in_each_spelling(site):
    admin = await site.client("admin")
    project = await new_project(site.database, 1)
    tiles, boxes, capabilities = (f"https://example.org/{path}" for path in ("{z}/{x}/{y}", "?b={bbox}", "wmts.xml"))
    for imagery, kind, zooms, url in [
        (tiles, "tms", {}, tiles),
        (f"tms:{tiles}", "tms", {}, tiles),
        (f"tms[22]:{tiles}", "tms", {"max_zoom": "22"}, tiles),
        *(
            (f"tms{zooms}{tiles}", "tms", {"min_zoom": "0", "max_zoom": "22"}, tiles)
            for zooms in ("[0,22]:", "[0:22]:", "[0:22]", "[0-22]:")
        ),
        (boxes, "wms", {}, boxes),
        (f"wms[1:19]{boxes}", "wms", {"min_zoom": "1", "max_zoom": "19"}, boxes),
        (f"wmts:{capabilities}", "wmts", {}, capabilities),
        ("wmts[19]:https://example.org/{TileMatrix}/{TileCol}/{TileRow}", "tms", {"max_zoom": "19"}, tiles),
    ]:
        await update_project(site.database, admin.user, project, {"imagery": imagery})
        task = await task_of(admin, project, "idUrl josmUrls imageryTemplate")
        assert command(task["josmUrls"][1])[1] == {"title": "Project imagery", "type": kind, "url": url} | zooms
        template = None if kind == "wmts" else url
        assert task["imageryTemplate"] == template
        assert parameters(urlsplit(task["idUrl"]).fragment).get("background") == (template and f"custom:{template}")
    for imagery in (f"tms{tiles}", f"tms[a]:{tiles}", f"xyz:{tiles}", "tms[22]:ftp://example.org", "wmts:"):
        call = f'updateProject(project: {project}, changes: {{imagery: "{imagery}"}})'
        assert await admin.refusal(call) == "INVALID_INPUT"


async def test_a_task_across_180_opens_there(site):
    admin = await site.client("admin")
    task = await task_of(admin, await one_task(admin, site.database, ACROSS_180))
    assert parameters(urlsplit(task["idUrl"]).fragment)["map"] == "14/-16.995000/-179.995000"
    loads = [command(url)[1] for url in task["josmUrls"][1:]]
    assert [(float(load["left"]), float(load["right"]), load["new_layer"]) for load in loads] == [
        (179.99, 180, "true"),
        (-180, -179.98, "false"),
    ]
    points = ElementTree.fromstring((await site.http.get(task["gpxUrl"])).content).iterfind(".//{*}trkpt")
    assert {-180 <= float(point.get("lon")) < 180 for point in points} == {True}


async def test_outlines_keep_holes_and_parts(site):
    admin = await site.client("admin")
    task = await task_of(site.anonymous, await one_task(admin, site.database, ISLANDS.__geo_interface__))
    gpx, osm = [
        await site.http.get(task[url], headers={"Origin": "https://editor.example"}) for url in ("gpxUrl", "osmUrl")
    ]
    assert gpx.headers["access-control-allow-origin"] == osm.headers["access-control-allow-origin"] == "*"

    (track,) = shapely.from_wkb(pyogrio.raw.read(io.BytesIO(gpx.content), layer="tracks")[2])
    assert len(track.geoms) == 3 and shapely.build_area(track).equals(ISLANDS)

    waypoints = shapely.multipoints(shapely.from_wkb(pyogrio.raw.read(io.BytesIO(gpx.content), layer="waypoints")[2]))
    assert waypoints.bounds == ISLANDS.bounds and ISLANDS.boundary.covers(waypoints)
    assert gpx.headers["content-type"] == "application/xml"

    root = ElementTree.fromstring(osm.content)
    assert root.get("upload") == "never" and all(int(element.get("id")) < 0 for element in root)
    nodes = {node.get("id"): (float(node.get("lon")), float(node.get("lat"))) for node in root.iter("node")}
    rings = {"outer": [], "inner": []}
    for member in root.iter("member"):
        refs = [nd.get("ref") for nd in root.find(f"way[@id='{member.get('ref')}']")]
        assert refs[0] == refs[-1]
        rings[member.get("role")].append(shapely.Polygon([nodes[ref] for ref in refs]))
    assert (shapely.union_all(rings["outer"]) - shapely.union_all(rings["inner"])).equals(ISLANDS)

    for number in ("2", "0", "-1", str(2**32 + 1), "9" * 5_000):
        assert (await site.http.get(task["gpxUrl"].replace("1.gpx", f"{number}.gpx"))).status_code == 404


async def test_instructions_are_filled_in_once(site):
    admin = await site.client("admin")
    grid = await new_project(site.database, 1)
    properties = {"name": "{n} \\1 <script>", "n": 7, "none": None, "x": "own", "long": "a" * 15_000}
    drawn = await one_task(admin, site.database, box(0, 0, 1, 1), properties)
    template = "{z}/{x}/{y} **{name}** {n}{none} {name.__class__} {"
    for project in (grid, drawn):
        await update_project(site.database, admin.user, project, {"task_instructions": template})
    assert (await task_of(admin, grid, "instructions"))["instructions"] == "16/39100/36400" + template[11:]
    task = await task_of(admin, drawn, "instructions instructionsHtml")
    assert task["instructions"] == "{z}/own/{y} **{n} \\1 <script>** 7 {name.__class__} {"
    assert "<strong>{n} \\1 &lt;script&gt;</strong>" in task["instructionsHtml"]

    await update_project(site.database, admin.user, drawn, {"task_instructions": "{long}" * 800})
    assert (await task_of(admin, drawn, "instructions"))["instructions"] == "a" * 15_000 + "{long}" * 799


async def test_instructions_give_the_numbers_unless_a_property_has_their_name(site):
    admin = await site.client("admin")
    for properties, task in ((None, "1"), ({"task": "roads"}, "roads")):
        project = await one_task(admin, site.database, box(0, 0, 1, 1), properties)
        await update_project(site.database, admin.user, project, {"task_instructions": "{project}/{task}"})
        assert await task_of(admin, project, "instructions") == {"instructions": f"{project}/{task}"}


@pytest.mark.parametrize("ending", ["time", "token", "membership"])
async def test_a_signed_url_opens_one_outline_until_it_ends(site, monkeypatch, ending):
    admin, mapper = await site.client("admin"), await site.client("mapper")
    project, other = [await new_project(site.database, private=True) for _ in range(2)]
    for each in (project, other):
        await add_member(site.database, admin.user, each, mapper.user.id, Role.MAPPER)
    url = (await task_of(mapper, project))["gpxUrl"]
    assert url.endswith(".gpx") and mapper.token not in url
    assert (await site.http.get(url)).status_code == 200
    for elsewhere in (f"{project}/tasks/2.gpx", f"{other}/tasks/1.gpx", f"{project}/history.csv"):
        assert (await site.http.get(url.replace(f"/{project}/tasks/1.gpx", f"/{elsewhere}"))).status_code == 401

    if ending == "time":
        later = int(time.time() + timedelta(days=1, seconds=2).total_seconds())
        monkeypatch.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: later)
    elif ending == "token":
        await issue_token(site.database, mapper.user, "another")
        await revoke_token(site.database, mapper.user, (await authenticate(site.database, mapper.token)).token)
    else:
        await remove_member(site.database, admin.user, project, mapper.user.id)
    assert (await site.http.get(url)).status_code == (404 if ending == "membership" else 401)


async def test_only_a_hidden_project_asks_who_the_viewer_is(site):
    admin = await site.client("admin")
    session = await authenticate(site.database, admin.token)
    for options in ({}, {"private": True}, {"draft": True}):
        project = await new_project(site.database, **options)
        info = SimpleNamespace(context=Context(site.services, session))
        task = await load_task(info, task_id(project, 1))
        url = await task.id_url(info)
        await task.instructions_html(info)
        await (await task.project(info)).tile_json_url(info)
        assert info.context.personal == ("signed" in url) == bool(options)
