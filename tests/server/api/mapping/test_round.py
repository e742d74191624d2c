"""The main job, as a real client does it."""

import asyncio

from gql import Client, GraphQLRequest
from gql.transport.httpx import HTTPXAsyncTransport
from gql.transport.websockets import WebsocketsTransport

from tests.support.servers import ERRORS
from tests.support.world import ZOOM, box, grid_area, new_project

CREATE = f"""mutation ($input: ProjectInput!, $key: String) {{
    createProject(input: $input, key: $key) {{
        project {{ number bbox zoom progress {{ total }} tasks {{ nodes {{ properties geometry }} }} }} {ERRORS}
    }}
}}"""


async def create(client, geojson, key=None, **options):
    given = {"name": "Flood", "area": {"geojson": geojson}} | options
    return (await client(CREATE, input=given, key=key))["createProject"]


async def test_the_gql_client_drives_a_whole_round(site):
    async def run(token, query, **variables):
        transport = HTTPXAsyncTransport(
            f"{site.url}/graphql", headers={"Authorization": f"Bearer {token}"}, trust_env=False
        )
        async with Client(transport=transport, fetch_schema_from_transport=True) as session:
            return next(iter((await session.execute(GraphQLRequest(query, variable_values=variables))).values()))

    async def watch(token):
        transport = WebsocketsTransport(
            site.url.replace("http", "ws") + "/graphql",
            init_payload={"Authorization": f"Bearer {token}"},
            connect_args={"proxy": None},
        )
        request = GraphQLRequest("subscription { taskChanges(project: 1, after: 0) { actions { kind by { name } } } }")
        seen = []
        async with Client(transport=transport) as session:
            async for frame in session.subscribe(request):
                seen += [(action["kind"], action["by"]["name"]) for action in frame["taskChanges"]["actions"]]
                if seen[-1][0] == "GOOD":
                    return seen

    admin = (await site.client("admin")).token
    new_user = "mutation ($name: String!) { createUser(name: $name) { token } }"
    mapper, checker = [(await run(admin, new_user, name=name))["token"] for name in ("Mapper é", "Checker")]
    await run(admin, CREATE, input={"name": "Flood", "area": {"geojson": grid_area(1)}, "zoom": ZOOM})
    watching = asyncio.create_task(watch(mapper))

    for verdict in ('markBad(project: 1, task: 1, text: "Roads are missing")', "markGood(project: 1, task: 1)"):
        for token, call in [
            (mapper, "mapRandom(project: 1)"),
            (mapper, "finishTask(project: 1, task: 1)"),
            (checker, "checkRecent(project: 1)"),
            (checker, verdict),
        ]:
            assert await run(token, f"mutation {{ {call} {{ {ERRORS} }} }}") == {"userErrors": []}

    one_round = [("MAP", "Mapper é"), ("FINISH", "Mapper é"), ("CHECK", "Checker")]
    assert await watching == [*one_round, ("BAD", "Checker"), *one_round, ("GOOD", "Checker")]
    assert await run(
        mapper,
        """{ project(number: 1) { progress { percentDone } task(number: 1) {
            state mappedBy { name } checkedBy { name } lock { since } allowedActions
        } history(kinds: [BAD]) { nodes { text } } } }""",
    ) == {
        "progress": {"percentDone": 100},
        "task": {
            "state": "DONE",
            "mappedBy": {"name": "Mapper é"},
            "checkedBy": {"name": "Checker"},
            "lock": None,
            "allowedActions": ["COMMENT"],
        },
        "history": {"nodes": [{"text": "Roads are missing"}]},
    }


async def test_features_become_tasks_with_their_properties(site):
    features = [
        {"type": "Feature", "properties": {"ward": "Búzi"}, "geometry": box(34, -20, 34.1, -19.9)},
        {"type": "Feature", "properties": {"ward": "none"}, "geometry": None},
        {"type": "Feature", "properties": None, "geometry": box(179.9, -20, 180.1, -19.9)},
    ]
    collection = {"type": "FeatureCollection", "features": features}
    project = (await create(await site.client("admin"), collection, layout="FEATURES"))["project"]
    first, second = project["tasks"]["nodes"]
    assert (first["properties"], second["properties"], project["zoom"]) == ({"ward": "Búzi"}, {}, None)
    assert len(second["geometry"]["coordinates"]) == 2


async def test_a_bad_project_is_refused_with_its_cause_and_leaves_nothing(site):
    admin = await site.client("admin")
    for geojson, options, code, field, cause in [
        ({"type": "Point", "coordinates": [1, 2]}, {}, "INVALID_INPUT", "area", "polygon"),
        (box(3e6, 2e6, 3.1e6, 2.1e6), {}, "INVALID_INPUT", "area", "degrees"),
        (box(0, 0, 40, 40), {"zoom": 18}, "TOO_LARGE", "zoom", "200,000"),
        (grid_area(1), {"lockSeconds": 0}, "INVALID_INPUT", "lockSeconds", "seconds"),
        (grid_area(1), {"name": " "}, "INVALID_INPUT", "name", "empty"),
        (grid_area(1), {"description": "\0"}, "INVALID_INPUT", "description", "NUL"),
        (None, {}, "INVALID_INPUT", "area", "geojson"),
    ]:
        (error,) = (await create(admin, geojson, **options))["userErrors"]
        assert (error["code"], error["field"]) == (code, field)
        assert cause in error["message"]
    assert await admin("{ projects { totalCount } }") == {"projects": {"totalCount": 0}}


async def test_admins_grant_the_right_to_create_projects(site):
    admin, user = await site.client("admin"), await site.client("user")
    assert (await create(site.anonymous, grid_area(1)))["userErrors"][0]["code"] == "UNAUTHENTICATED"
    assert (await create(user, grid_area(1)))["userErrors"][0]["code"] == "FORBIDDEN"
    assert await user.refusal(f'allowProjectCreation(user: "{user.id}")') == "FORBIDDEN"
    assert await user.refusal('createUser(name: "friend")') == "FORBIDDEN"
    assert await admin.refusal('createUser(name: "USER")') == "INVALID_INPUT"
    await admin.do(f'allowProjectCreation(user: "{user.id}")')
    assert (await create(user, grid_area(3), zoom=ZOOM))["project"]["progress"] == {"total": 3}


async def test_each_mutation_of_one_request_shows_its_own_result(site):
    await new_project(site.database)
    shown = "{ task { project { task(number: 1) { state } } allowedActions } }"
    reply = await (await site.client("user"))(
        f"mutation {{ mapTask(project: 1, task: 1) {shown} finishTask(project: 1, task: 1) {shown} }}"
    )
    assert reply["mapTask"]["task"]["project"]["task"]["state"] == "LOCKED_FOR_MAPPING"
    assert reply["finishTask"]["task"] == {
        "project": {"task": {"state": "TO_CHECK"}},
        "allowedActions": ["UNDO", "COMMENT"],
    }


async def test_a_refusal_names_its_task_and_a_retry_gets_the_first_result(site):
    await new_project(site.database)
    user, other = await site.client("user"), await site.client("other")
    call, selection = 'mapRandom(project: 1, key: "a")', "action { id position at } task { number }"
    first = await user.do(call, selection)
    assert await user.do(call, selection) == first
    number = first["task"]["number"]
    (error,) = (await other.attempt(f"finishTask(project: 1, task: {number})"))["userErrors"]
    assert (error["code"], error["task"]) == ("NOT_LOCK_HOLDER", number)
    assert await site.anonymous.refusal("mapRandom(project: 1)") == "UNAUTHENTICATED"
    assert await other.refusal("mapTask(project: -2147483648, task: -2147483648)") == "NOT_FOUND"
