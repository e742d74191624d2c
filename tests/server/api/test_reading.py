import pytest

import db
from tests.support.world import box, counted_statements, new_project, new_users


async def finish_all(database, project, count):
    (mapper,) = await new_users(database, 1, f"mapper of {project}")
    for task in range(1, count + 1):
        await db.map_task(database, mapper, project, task)
        await db.finish(database, mapper, project, task, f"text {task}")


async def test_pages_follow_their_keys_while_the_list_changes(site):
    await new_project(site.database, 5)
    query = """query ($after: String) { project(number: 1) { tasks(states: [TO_MAP], first: 2, after: $after) {
        nodes { number } edges { cursor } pageInfo { hasNextPage endCursor } totalCount } } }"""
    first = (await site.anonymous(query))["project"]["tasks"]
    assert (first["nodes"], first["totalCount"]) == ([{"number": 1}, {"number": 2}], 5)
    assert first["pageInfo"] == {"hasNextPage": True, "endCursor": first["edges"][1]["cursor"]}
    await finish_all(site.database, 1, 3)
    second = (await site.anonymous(query, after=first["pageInfo"]["endCursor"]))["project"]["tasks"]
    assert (second["nodes"], second["pageInfo"]["hasNextPage"]) == ([{"number": 4}, {"number": 5}], False)


async def test_history_is_newest_first_and_filters(site):
    await new_project(site.database)
    await finish_all(site.database, 1, 2)
    other = await site.client("other")
    await other.do('commentOnTask(project: 1, task: 1, text: "<b>hi</b>")')
    project = (
        await other(
            """query ($by: ID) { project(number: 1) {
                all: history { nodes { position } } finished: history(kinds: [FINISH]) { nodes { text } totalCount }
                mine: history(by: $by) { nodes { text state } }
                task(number: 1) { history(first: 2) { nodes { kind } totalCount } } } }""",
            by=other.id,
        )
    )["project"]
    assert [action["position"] for action in project["all"]["nodes"]] == [5, 4, 3, 2, 1]
    assert project["finished"] == {"nodes": [{"text": "text 2"}, {"text": "text 1"}], "totalCount": 2}
    assert project["mine"]["nodes"] == [{"text": "<b>hi</b>", "state": "TO_CHECK"}]
    assert project["task"]["history"] == {"nodes": [{"kind": "COMMENT"}, {"kind": "FINISH"}], "totalCount": 3}


async def test_task_states_now_and_at_past_moments(site):
    await new_project(site.database, 3)
    await finish_all(site.database, 1, 2)
    history = (await site.anonymous("{ project(number: 1) { history { nodes { at } } } }"))["project"]["history"]
    query = """query ($at: DateTime) { project(number: 1) {
        taskStates(asOf: $at) { position packed byState { state count numbers } } } }"""
    moments = ["2000-01-01T02:00:00+02:00", *(action["at"] for action in reversed(history["nodes"])), None]
    seen = [(await site.anonymous(query, at=at))["project"]["taskStates"] for at in moments]
    assert [(s["position"], s["packed"]) for s in seen] == [*enumerate(["000", "100", "200", "210", "220"]), (4, "220")]
    assert {"state": "TO_CHECK", "count": 2, "numbers": [1, 2]} in seen[-1]["byState"]
    assert "zone" in (await site.anonymous.error(query, at="2026-01-01T00:00:00"))[1]


async def test_projects_are_found_by_text_and_place_and_tasks_by_box(site):
    admin = await site.client("admin")
    await db.create_project(site.database, admin.user, "Évora 100%", box(-8, 38, -7, 39), zoom=8)
    await db.create_project(site.database, admin.user, "Fiji", box(179, -17, 181, -16), zoom=8, description="Cyclone")

    async def names(arguments):
        return [
            p["name"] for p in (await admin(f"{{ projects({arguments}) {{ nodes {{ name }} }} }}"))["projects"]["nodes"]
        ]

    assert await names('search: "éVORA"') == await names('search: "%"') == ["Évora 100%"]
    assert await names('search: "cyclone fiji"') == await names("bbox: [179.5, -20, -179.5, 0]") == ["Fiji"]
    assert await names("bbox: [0, -20, 10, 0]") == []
    assert (await admin.error("{ projects(bbox: [1, 2]) { totalCount } }"))[0] == "INVALID_INPUT"
    fiji = await admin(
        """{ project(number: 2) {
            bbox all: tasks { totalCount } east: tasks(bbox: [-179.9, -20, -170, 0]) { totalCount } } }"""
    )
    assert fiji["project"]["bbox"] == [179, -17, -179, -16]
    assert fiji["project"]["all"]["totalCount"] == 2 * fiji["project"]["east"]["totalCount"] > 0


async def test_every_kind_of_node_is_found_by_its_id(site):
    await new_project(site.database)
    user = await site.client("user")
    made = await user.do("mapTask(project: 1, task: 2)", "task { id project { id } } action { id by { id } }")
    wanted = {
        "Task": made["task"]["id"],
        "Project": made["task"]["project"]["id"],
        "Action": made["action"]["id"],
        "User": made["action"]["by"]["id"],
    }
    query = "query ($id: ID!) { node(id: $id) { __typename id } }"
    for kind, id in wanted.items():
        assert await user(query, id=id) == {"node": {"__typename": kind, "id": id}}
    for id in ("", "é", "VGFzazox", "VXNlcjo5OTk5OTk5OTk5OTk5"):
        assert await user(query, id=id) == {"node": None}


@pytest.mark.parametrize("arguments", ["first: -1", 'after: "nonsense"', 'after: "bGlzdHByb2plY3RzOjE6Mg"'])
async def test_bad_paging_is_named(site, arguments):
    assert (await site.anonymous.error(f"{{ projects({arguments}) {{ totalCount }} }}"))[0] == "INVALID_INPUT"


async def test_statements_do_not_grow_with_page_sizes(site):
    for project in range(1, 6):
        await new_project(site.database, 6)
        await finish_all(site.database, project, 6)
    query = """query ($n: Int!) { projects(first: $n) { totalCount nodes {
        area progress { total } taskStates { packed } history(first: $n) { totalCount nodes { kind } }
        tasks(first: $n) { totalCount nodes {
            geometry allowedActions project { name } mappedBy { name history(first: $n) { nodes { kind } } }
            history(first: $n) { totalCount nodes { text task { state } } }
        } } } } }"""
    user, counts = await site.client("user"), []
    for size in (1, 5):
        with counted_statements(site.services.db) as statements:
            projects = (await user(query, n=size))["projects"]["nodes"]
        assert [len(project["tasks"]["nodes"]) for project in projects] == [size] * size
        counts.append(len(statements))
    assert counts[0] == counts[1]


async def test_a_first_lock_takes_three_round_trips_and_its_finish_two(site):
    await new_project(site.database, 1)
    user = await site.client("user")
    calls = {'mapRandom(project: 1, key: "a")': 3, 'finishTask(project: 1, task: 1, text: "Done", key: "b")': 2}
    for call, count in calls.items():
        with counted_statements(site.services.db) as statements:
            await user.do(call, "task { number state lock { holder { name } } } action { position by { name } }")
        assert len(statements) == count
