import pytest

from db.admin.verify import verify
from tests.support.databases import project_rows
from tests.support.first_project import STATE, packed
from tests.support.watching import CHANGES, watchers
from tests.support.world import grid_area, new_project


@pytest.fixture
async def admin(site):
    await new_project(site.database)
    yield await site.client("admin")
    assert await verify(site.database) == []


async def finish(client, task, text="Traced"):
    await client.do(f"mapTask(project: 1, task: {task})")
    await client.do(f'finishTask(project: 1, task: {task}, text: "{text}")')


async def test_editing_changes_only_what_is_given(admin):
    shown = "project { name instructions dueAt lockSeconds }"
    changes = 'instructions: "Roads", dueAt: "2030-01-01T01:00:00+01:00", lockSeconds: 60'
    edited = (await admin.do(f"updateProject(project: 1, changes: {{{changes}}})", shown))["project"]
    assert edited == {
        "name": "Flood",
        "instructions": "Roads",
        "dueAt": "2030-01-01T00:00:00.000000+00:00",
        "lockSeconds": 60,
    }
    assert (await admin.do("updateProject(project: 1, changes: {dueAt: null})", shown))["project"] == edited | {
        "dueAt": None
    }
    for bad in ("name: null", 'name: ""', "lockSeconds: 0", "private: null", 'imagery: "javascript:alert(1)"'):
        assert (
            await admin.refusal(f'updateProject(project: 1, changes: {{instructions: "x", {bad}}})') == "INVALID_INPUT"
        )


async def test_archiving_releases_locks_and_makes_it_read_only(site, admin):
    user = await site.client("user")
    await user.do("mapTask(project: 1, task: 1)")
    await admin.do("updateProject(project: 1, changes: {status: ARCHIVED})")
    assert await packed(site.anonymous) == "0000"
    for call in (
        "mapRandom(project: 1)",
        'commentOnTask(project: 1, task: 1, text: "late")',
        "changeAllTasks(project: 1, change: MAPPED)",
        'updateProject(project: 1, changes: {name: "Other"})',
    ):
        assert await admin.refusal(call) == "WRONG_STATE"
    await admin.do("updateProject(project: 1, changes: {status: PUBLISHED})")
    await user.do("mapRandom(project: 1)")


async def test_priority_areas_are_served_first_also_after_a_split(admin):
    query = "mutation ($area: AreaInput) { setPriorityArea(project: 1, area: $area) { userErrors { code } } }"
    await admin(query, area={"geojson": grid_area(1)})
    assert (await admin.do("mapRandom(project: 1)", "task { number priority }"))["task"] == {
        "number": 1,
        "priority": True,
    }
    await admin.do("splitTask(project: 1, task: 1)")
    served = []
    for _ in range(5):
        served.append((await admin.do("mapRandom(project: 1)", "task { number }"))["task"]["number"])
        await admin.do(f"finishTask(project: 1, task: {served[-1]})")
    assert sorted(served[:4]) == [5, 6, 7, 8]
    elsewhere = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}
    assert (await admin(query, area={"geojson": elsewhere}))["setPriorityArea"]["userErrors"] == [
        {"code": "INVALID_INPUT"}
    ]
    await admin(query)
    cleared = (await admin("{ project(number: 1) { priorityArea task(number: 5) { priority } } }"))["project"]
    assert cleared == {"priorityArea": None, "task": {"priority": False}}


async def test_bulk_changes_end_locks_and_leave_credit(site, admin):
    user = await site.client("user")
    await finish(user, 1)
    await user.do("mapTask(project: 1, task: 2)")
    for change, changed, states in [
        ("MAPPED", 3, "2222"),
        ("GOOD", 4, "4444"),
        ("GOOD", 0, "4444"),
        ("BAD", 4, "0000"),
    ]:
        assert await admin.do(f"changeAllTasks(project: 1, change: {change})", "changed") == {"changed": changed}
        tasks = (await admin("{ project(number: 1) { tasks { nodes { mappedBy { name } checkedBy { name } } } } }"))[
            "project"
        ]
        assert [task["mappedBy"] for task in tasks["tasks"]["nodes"]] == [{"name": "user"}, None, None, None]
        assert [task["checkedBy"] for task in tasks["tasks"]["nodes"]] == [None] * 4
        assert await packed(admin) == states
    assert await user.refusal("changeAllTasks(project: 1, change: RESET)") == "FORBIDDEN"


async def test_reverting_a_vandal_keeps_everyone_elses_work(site, admin):
    honest, vandal = await site.client("honest"), await site.client("vandal")
    for client, task in ((honest, 1), (honest, 2), (vandal, 3)):
        await finish(client, task)
    await vandal.do("checkTasks(project: 1, tasks: [1, 2])")
    await vandal.do("markTasks(project: 1, verdicts: [{task: 1, good: true}, {task: 2, good: false}])")
    await vandal.do("mapTask(project: 1, task: 4)")
    assert await packed(admin) == "4021"
    for _ in range(2):
        assert await admin.do(f'revertUser(project: 1, user: "{vandal.id}", key: "k")', "changed") == {"changed": 4}
    assert await packed(admin) == "2200"
    assert await honest.refusal("checkTasks(project: 1, tasks: [2])") == "OWN_WORK"
    await admin.do("changeAllTasks(project: 1, change: MAPPED)")
    assert await admin.do(f'revertUser(project: 1, user: "{vandal.id}")', "changed") == {"changed": 0}


async def test_erased_texts_and_names_are_gone_and_the_log_stays(site, admin):
    user = await site.client("Rosalind")
    query = "subscription { taskChanges(project: 1, after: 1) { actions { text by { name } } } }"
    async with admin.subscribe(CHANGES) as keeping_the_feed_warm:
        await watchers(site, 1)
        await user.do("mapTask(project: 1, task: 1)")
        await keeping_the_feed_warm.data()
        await user.do('finishTask(project: 1, task: 1, text: "Abuse", key: "k")')
        await keeping_the_feed_warm.data()
        await user.do("mapTask(project: 1, task: 2)")
        assert await user.refusal("redactAction(project: 1, position: 2)") == "FORBIDDEN"
        assert await user.refusal(f'anonymiseUser(user: "{admin.id}")') == "FORBIDDEN"
        assert await admin.refusal("redactAction(project: 1, position: 9)") == "NOT_FOUND"
        await user.do(f'anonymiseUser(user: "{user.id}")')
        assert await admin.do("redactAction(project: 1, position: 2)", "action { text }") == {"action": {"text": None}}
        async with admin.subscribe(query) as opened:
            first = (await opened.data())["taskChanges"]["actions"][0]
    assert first == {"text": None, "by": {"name": f"Anonymous {user.user.id}"}}
    # The one new action released their lock.
    assert (await admin(STATE))["project"]["taskStates"] == {"packed": "2000", "position": 4}
    assert "Abuse" not in str(await project_rows(site.database))
    assert await admin('{ users(search: "Rosalind") { totalCount } }') == {"users": {"totalCount": 0}}
    assert (await user.post(STATE)).status_code == 401
    assert (await site.client("Rosalind")).id != user.id


async def test_deleting_needs_the_name_and_frees_its_lock_holders(site, admin):
    await new_project(site.database)
    user = await site.client("user")
    await user.do("mapTask(project: 1, task: 1)")
    assert await admin.refusal('deleteProject(project: 1, confirmName: "flood")') == "INVALID_INPUT"
    await admin.do('deleteProject(project: 1, confirmName: "Flood")')
    assert await admin(STATE) == {"project": None}
    await user.do("mapTask(project: 2, task: 1)")
