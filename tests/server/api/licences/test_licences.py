"""Until its licence is accepted, a project gives nobody its imagery or a lock."""

import json
import re

import pytest

from server.api.core.ids import encode
from tests.support.walk import Walk
from tests.support.world import new_project, run_jobs

AT, KEY = "project: 1", "Sequoia"
LICENCE = f'licence: "{encode("Licence", 1)}"'
IMAGERY = f'imagery: "https://tiles.example.org/{{z}}/{{x}}/{{y}}?key={KEY}"'
LINKS = "idUrl rapidUrl josmUrls imageryTemplate project { imagery }"


@pytest.fixture
async def admin(site):
    admin = await site.client("admin")
    await new_project(site.database)
    await admin.do('createLicence(name: "Terms", text: "For tracing only")')
    await admin.do(f"updateProject({AT}, changes: {{{IMAGERY}, {LICENCE}}})")
    return admin


async def times_shown(client):
    return json.dumps(await client(f"{{ project(number: 1) {{ task(number: 1) {{ {LINKS} }} }} }}")).count(KEY)


async def test_no_field_of_the_schema_shows_the_imagery(site, admin):
    ann = await site.client("ann")
    await ann.do(f"acceptLicence({LICENCE})")
    await ann.do(f"mapTask({AT}, task: 1)")
    await run_jobs(site.database)
    walk = Walk("fr", [admin.id])
    assert KEY in json.dumps(await walk.crawl(ann, ["project"]))
    seen = json.dumps(await walk.crawl(admin, ["project"]))
    assert '"imageryTemplate": null' in seen
    assert KEY not in seen
    files = set(re.findall(rf'"({site.url}/[^"]+)"', seen))
    assert len(files) >= 6
    for url in files:
        reply = await admin.http.get(url)
        assert (reply.status_code, KEY in reply.text) == (200, False)
    assert await admin.do(f'updateProject({AT}, changes: {{name: "New"}})', "project { imagery }") == {
        "project": {"imagery": ""}
    }
    assert [await times_shown(each) for each in (site.anonymous, admin, ann)] == [0, 0, 5]
    await admin.do(f'blockFromProject({AT}, user: "{ann.id}", blocked: true)')
    assert await times_shown(ann) == 0


async def test_subscribers_do_not_share_a_frame_that_holds_the_imagery(site, admin):
    ann = await site.client("ann")
    await ann.do(f"acceptLicence({LICENCE})")
    watch = f"subscription {{ taskChanges({AT}, after: 0) {{ actions {{ task {{ {LINKS} }} }} }} }}"
    async with ann.subscribe(watch) as first, admin.subscribe(watch) as second:
        await ann.do(f"mapTask({AT}, task: 1)")
        frames = [json.dumps(await each.receive()) for each in (first, second)]
    assert [(frame.count(KEY), "idUrl" in frame) for frame in frames] == [(5, True), (0, True)]


async def test_a_new_text_has_to_be_accepted_again(site, admin):
    ann = await site.client("ann")
    assert {await each.refusal(f"mapRandom({AT})") for each in (ann, admin)} == {"LICENCE_NOT_ACCEPTED"}
    await ann.do(f"acceptLicence({LICENCE}, version: 1)")
    await ann.do(f"mapTask({AT}, task: 1)")
    await admin.do(f"releaseTask({AT}, task: 1)")
    await ann.do(f"mapTask({AT}, task: 1)")
    await admin.do(f'updateLicence({LICENCE}, changes: {{name: "Renamed", text: "For tracing only"}})')
    await ann.do(f"extendLock({AT}, task: 1)")
    await admin.do(f'updateLicence({LICENCE}, changes: {{text: "For nothing"}})')
    assert await ann("{ project(number: 1) { imagery licence { accepted } task(number: 1) { state } } }") == {
        "project": {"imagery": "", "licence": {"accepted": False}, "task": {"state": "TO_MAP"}}
    }
    assert await ann.refusal(f"mapRandom({AT})") == "LICENCE_NOT_ACCEPTED"
    assert await ann.refusal(f"acceptLicence({LICENCE}, version: 1)") == "WRONG_STATE"


async def test_only_an_admin_deletes_a_licence_and_only_one_that_no_project_has(site, admin):
    ann = await site.client("ann")
    for call in ('createLicence(name: "a", text: "b")', f"updateLicence({LICENCE}, changes: {{}})"):
        assert await ann.refusal(call) == "FORBIDDEN"
    assert [await each.refusal(f"deleteLicence({LICENCE})") for each in (ann, admin)] == ["FORBIDDEN", "WRONG_STATE"]
    await admin.do(f"updateProject({AT}, changes: {{licence: null}})")
    await ann.do(f"mapTask({AT}, task: 1)")
    await admin.do(f"updateProject({AT}, changes: {{{LICENCE}}})")
    assert await ann.refusal(f"finishTask({AT}, task: 1)") == "WRONG_STATE"
    await admin.do(f"updateProject({AT}, changes: {{licence: null}})")
    await admin.do(f"deleteLicence({LICENCE})")
    assert await ann("{ licences { totalCount } }") == {"licences": {"totalCount": 0}}
    assert await admin.refusal(f"updateProject({AT}, changes: {{{LICENCE}}})") == "NOT_FOUND"
