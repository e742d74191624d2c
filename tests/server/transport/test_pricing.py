"""A query pays for what it finds, and a refusal says what would fit."""

from unittest.mock import patch

import pytest
from sqlalchemy import text

from server.api.core.ids import encode
from server.transport import executor
from server.transport.executor import Executor
from tests.support.full_site import fill
from tests.support.world import new_project

PAGE = "totalCount pageInfo { hasNextPage endCursor }"
POSTS = f"posts {{ {PAGE} nodes {{ id body bodyHtml createdAt isNew author {{ id name }} }} }}"
FORUMS = f"forums {{ {PAGE} nodes {{ id title newPosts topics {{ {PAGE} nodes {{ id title newPosts {POSTS} }} }} }} }}"
MEMBERS = f"members {{ {PAGE} nodes {{ user {{ id name }} }} }}"
HISTORY = "history { nodes { kind at textHtml by { name } } }"
SCREENS = {
    f"{{ project(number: 1) {{ {FORUMS} }} }}": "Clouds",
    f"{{ viewer {{ synoptic {{ rows {{ {FORUMS} messages {{ nodes {{ bodyHtml }} }} }} }} }} }}": "Clouds",
    f"{{ projects {{ nodes {{ area tasks {{ nodes {{ geometry idUrl {HISTORY} }} }} }} }} }}": "Traced",
    f"""{{ organisations {{ nodes {{ descriptionHtml managers {{ nodes {{ name }} }}
        projects {{ nodes {{ name progress {{ percentDone }} {MEMBERS} }} }}
        teams {{ nodes {{ name {MEMBERS} roles {{ nodes {{ role project {{ name }} }} }} }} }} }} }} }}""": "Crew",
    f"""{{ viewer {{ teams {{ nodes {{ {MEMBERS} messages {{ nodes {{ bodyHtml sender {{ name }} }} }}
        roles {{ nodes {{ project {{ contributors {{ nodes {{ user {{ name }} }} }} }} }} }} }} }} }} }}""": "At eight",
}
AREAS = "query ($n: Int!) { project(number: 1) { tasks(first: $n) { nodes { project { area } } } } }"


async def refusal(client, query, **variables):
    reply = (await client.post(query, **variables)).json()
    (error,) = reply["errors"]
    assert (reply.get("data"), error["extensions"]["code"]) == (None, "TOO_LARGE")
    return error["message"], error["extensions"]["key"], error["extensions"]["parameters"]


async def test_the_natural_queries_of_screens_pass_with_default_page_sizes(site):
    admin = (await fill(site))["admin"]
    for query, shown in SCREENS.items():
        assert shown in str(await admin(query))


async def test_a_refusal_names_the_costliest_field_and_the_largest_page_that_fits(site):
    await new_project(site.database, 30, 10)
    message, key, parameters = await refusal(site.anonymous, AREAS, n=1_000)
    assert (key, parameters) == (
        "cost_too_high",
        {"cost": 501_003, "most": 100_000, "field": "project.tasks", "first": 199},
    )
    assert "`project.tasks` costs most, and would fit with `first: 199`" in message
    assert len((await site.anonymous(AREAS, n=199))["project"]["tasks"]["nodes"]) == 199
    assert (await refusal(site.anonymous, AREAS, n=200))[2]["first"] == 199


@pytest.mark.parametrize("spread", ["%s", "...f } fragment f on Query { %s"])
async def test_work_stops_at_the_limit_however_much_is_asked_for(site, spread):
    await new_project(site.database, 30, 10)
    nested = "tasks(first: 300) { nodes { project { " * 3 + "name" + " }" * 9
    complete, values = Executor._complete, 0

    def counted(*arguments):
        nonlocal values
        values += 1
        return complete(*arguments)

    with patch.object(Executor, "_complete", counted):
        _, key, parameters = await refusal(site.anonymous, "{ %s }" % (spread % f"project(number: 1) {{ {nested} }}"))
    assert values < 200_000
    assert (key, parameters["first"]) == ("cost_too_high_in_all_pages", 36)


async def test_pages_count_even_if_their_items_are_not_asked_for(site):
    await new_project(site.database, 30, 10)
    distinct = " ".join(f"a{n}: tasks(first: {n}) {{ totalCount }}" for n in range(297, 301))
    shared = "tasks { nodes { project { tasks { totalCount } } } }"
    with patch.object(executor, "MAX_ROWS", 1_000):
        assert (await refusal(site.anonymous, f"{{ project(number: 1) {{ {distinct} }} }}"))[1] == "too_many_rows"
        assert (
            len((await site.anonymous(f"{{ project(number: 1) {{ {shared} }} }}"))["project"]["tasks"]["nodes"]) == 100
        )


async def test_a_mutation_that_may_cost_too_much_is_refused_before_it_writes(site):
    await new_project(site.database)
    reply = "task { project { tasks(first: 1000) { nodes { project { area } } } } }"
    _, _, parameters = await refusal(await site.client("ann"), f"mutation {{ mapRandom(project: 1) {{ {reply} }} }}")
    assert parameters["field"] == "mapRandom.task.project.tasks"
    assert await site.database.value(text("SELECT count(*) FROM actions")) == 0


async def test_nodes_cost_by_their_number(site):
    await new_project(site.database)
    query = "query ($ids: [ID!]!) { nodes(ids: $ids) { ... on Project { area priorityArea taskStates { packed } } } }"
    assert len((await site.anonymous(query, ids=[encode("Project", 1)] * 60))["nodes"]) == 60
    _, key, parameters = await refusal(site.anonymous, query, ids=[encode("Project", 1)] * 70)
    assert (key, parameters["field"]) == ("cost_too_high_for_any_page", "nodes")
    assert (await refusal(site.anonymous, query, ids=["a"] * 101))[1] == "too_many_node_ids"
