import pytest

from db import finish, map_random
from db.reports.statistics import set_public_statistics
from server.api.core.ids import encode
from tests.support.full_site import written
from tests.support.world import grid_area, new_project, run_jobs

ID = encode("Campaign", 1)
IT = f'campaign: "{ID}"'
AREA = f"area: {{geojson: {written(grid_area(2), literal=True)}}}, zoom: 16"


@pytest.fixture
async def people(site):
    admin, boss, ann = [await site.client(name) for name in ("admin", "boss", "ann")]
    await admin.do('createOrganisation(name: "Aid")')
    await admin.do(f'setOrganisationManager(organisation: "{encode("Organisation", 1)}", user: "{boss.id}")')
    await boss.do('createCampaign(name: "Búzi flood")')
    return admin, boss, ann


async def test_a_campaigns_life(site, people):
    admin, boss, ann = people
    assert await ann.refusal('createCampaign(name: "Mine")') == "FORBIDDEN"
    assert await admin.refusal('createCampaign(name: "Buzi Flood")') == "INVALID_INPUT"
    await admin.do('createCampaign(name: "Quake")')
    assert await boss.refusal(f'updateCampaign({IT}, changes: {{slug: "quake"}})') == "INVALID_INPUT"
    assert await ann.refusal(f'updateCampaign({IT}, changes: {{name: "Mine"}})') == "FORBIDDEN"
    await boss.do(f'updateCampaign({IT}, changes: {{name: "Idai"}})')
    found = await site.anonymous('{ campaigns(search: "idai") { nodes { slug viewerManages } } }')
    assert found["campaigns"]["nodes"] == [{"slug": "buzi-flood", "viewerManages": False}]

    create = f'createProject(input: {{name: "Roads", {AREA}, campaigns: ["%s"]}})'
    assert await admin.refusal(create % encode("Campaign", 99)) == "NOT_FOUND"
    made = (await admin.do(create % ID, "project { number campaigns { nodes { name } } }"))["project"]
    assert made["campaigns"]["nodes"] == [{"name": "Idai"}]

    shown, hidden = made["number"], await new_project(site.database, private=True)
    assert await boss.refusal(f"setCampaignProject({IT}, project: {shown})") == "FORBIDDEN"
    for included in ("true", "false"):
        assert await boss.refusal(f"setCampaignProject({IT}, project: {hidden}, included: {included})") == "NOT_FOUND"
    assert await ann.refusal(f"setCampaignProject({IT}, project: {shown}, included: false)") == "FORBIDDEN"
    left = await boss.do(
        f"setCampaignProject({IT}, project: {shown}, included: false)", "campaign { projects { totalCount } }"
    )
    assert left["campaign"]["projects"]["totalCount"] == 0

    await admin.do(f"setCampaignProject({IT}, project: {shown})")
    assert await boss.refusal(f'deleteCampaign({IT}, confirmName: "Other")') == "INVALID_INPUT"
    await boss.do(f'deleteCampaign({IT}, confirmName: "Idai")')
    assert await ann(f'{{ node(id: "{ID}") {{ id }} projects {{ totalCount }} }}') == {
        "node": None,
        "projects": {"totalCount": 1},
    }


async def test_figures_cover_only_what_the_viewer_sees(site, people):
    (admin, boss, ann), db = people, site.database
    for options, mappers in [({}, [ann, boss]), ({}, [ann]), ({"private": True}, [admin]), ({"draft": True}, [])]:
        project = await new_project(db, campaigns=[1], **options)
        for mapper in mappers:
            await finish(db, mapper.user, project, (await map_random(db, mapper.user, project)).task.number)
    await new_project(db)
    await set_public_statistics(db, boss.user, False)
    await run_jobs(db, "cache_builder", "work_queue")

    async def figures(client):
        data = await client(f"""{{ projects({IT}) {{ totalCount }} campaign(slug: "buzi-flood") {{
            projects(orderBy: LEAST_MAPPED) {{ totalCount nodes {{ number }} }} progress {{ total toCheck }}
            contributors {{ totalCount nodes {{ user {{ name }} effort {{ mapped }} }} }} }} }}""")
        projects, progress, contributors = data["campaign"].values()
        assert data["projects"]["totalCount"] == projects["totalCount"] == len(projects["nodes"])
        assert contributors["totalCount"] == len(contributors["nodes"])
        mapped = [(each["user"]["name"], each["effort"]["mapped"]) for each in contributors["nodes"]]
        return [each["number"] for each in projects["nodes"]], *progress.values(), mapped

    assert await figures(site.anonymous) == await figures(boss) == ([2, 1], 8, 3, [("ann", 2)])
    assert await figures(admin) == ([4, 3, 2, 1], 16, 4, [("ann", 2), ("admin", 1)])
