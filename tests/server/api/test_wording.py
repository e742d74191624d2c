"""Errors carry a key and its parameters, from which a client can word them in another language."""

import base64
import json

from sqlalchemy import text

from tests.support.area_files import zipped
from tests.support.world import grid_area, new_project

WORDS = "userErrors { message key parameters }"


async def refusal(client, field, given):
    query = f"""{"query" if field == "previewProject" else "mutation"} ($input: ProjectInput!) {{
        result: {field}(input: $input) {{ {WORDS} }} }}"""
    (error,) = (await client(query, input=given))["result"]["userErrors"]
    return error


async def test_a_refusal_has_its_numbers_as_numbers(site):
    given = {"name": "n" * 1234, "area": {"geojson": grid_area(1, 1)}}
    assert await refusal(await site.client("admin"), "createProject", given) == {
        "message": "The name has 1,234 characters. The limit is 200.",
        "key": "text_too_long",
        "parameters": {"field": "name", "length": 1234, "most": 200},
    }


async def test_a_refusal_from_the_file_reader_nests_its_causes_and_keeps_text_as_text(site):
    features = {"type": "FeatureCollection", "features": [{"type": "Point", "coordinates": [10, 100]}]}
    content = base64.b64encode(zipped({"{cause}.geojson": json.dumps(features).encode()})).decode()
    given = {"name": "Flood", "area": {"file": {"name": "area.zip", "base64": content}}}
    swapped = {"key": "coordinates_swapped", "parameters": {"x": 10, "y": 100}}
    assert await refusal(await site.client("admin"), "previewProject", given) == {
        "message": "In '{cause}.geojson': Feature 1: The coordinates (10, 100) cannot be degrees. "
        "Longitude must come first, and then latitude.",
        "key": "in_file",
        "parameters": {
            "name": "'{cause}.geojson'",
            "cause": {"key": "in_feature", "parameters": {"number": 1, "cause": swapped}},
        },
    }


async def test_top_level_errors_have_a_key_and_parameters_beside_the_code(site):
    async def first_error(query):
        return (await site.anonymous.post(query)).json()["errors"][0]

    error = await first_error("{ projects(first: -1) { nodes { number } } }")
    assert error["extensions"] == {"code": "INVALID_INPUT", "key": "page_size_negative", "parameters": {}}
    error = await first_error("{" + "__typename " * 1000 + "}")
    assert (error["extensions"]["code"], error["extensions"]["key"]) == ("TOO_LARGE", "too_many_repeats")
    assert error["message"] == "The document has `{name}` more than {most} times.".format(
        **error["extensions"]["parameters"]
    )
    error = await first_error("{ nothing }")
    assert error["extensions"] == {
        "code": "INVALID_INPUT",
        "key": "graphql_error",
        "parameters": {"detail": error["message"]},
    }


async def test_a_state_is_words_in_the_message_and_a_constant_in_the_parameters(site):
    await new_project(site.database)
    await (await site.client("ann")).do("mapTask(project: 1, task: 2)")
    late = await (await site.client("bob"))(f"mutation {{ mapTask(project: 1, task: 2) {{ {WORDS} }} }}")
    (error,) = late["mapTask"]["userErrors"]
    assert error["message"] == "Task 2 is being mapped, so you cannot map it now."
    assert error["parameters"] == {"task": 2, "state": "LOCKED_FOR_MAPPING"}


async def test_a_lock_in_the_way_is_named_unless_its_project_is_hidden(site):
    await new_project(site.database)
    await new_project(site.database)
    ann = await site.client("ann")
    await ann.do("mapTask(project: 2, task: 3)")

    async def in_the_way():
        reply = await ann("mutation { mapRandom(project: 1) { userErrors { code project task message parameters } } }")
        (error,) = reply["mapRandom"]["userErrors"]
        assert error.pop("code") == "ALREADY_HOLDING_LOCK"
        return error

    error = await in_the_way()
    assert (error["project"], error["task"], error["parameters"]) == (2, 3, {"project": 2, "task": 3})
    assert "task 3 of project 2" in error["message"]
    # In SQL, because hiding a project through the API would also end the lock.
    await site.database.run(text("UPDATE projects SET status = 'DRAFT' WHERE id = 2"))
    assert await in_the_way() == {
        "project": None,
        "task": None,
        "message": "You already hold a lock. Finish or release it first.",
        "parameters": {},
    }
