"""Our executor gives what graphql-core's own gives."""

from unittest.mock import patch

from graphql import get_introspection_query

from db.accounts.tokens import authenticate
from server.api.core.context import Context
from server.api.core.ids import encode
from server.api.mapping.types import Task
from server.api.schema import schema
from server.transport.operations import Operation, to_json
from tests.support.full_site import set_scene

IDS = [encode("Task", 1, 1), encode("Post", 1), "none", encode("Project", 9), encode("Viewer", 1), encode("Team", 1)]
CONDITIONS = """query ($yes: Boolean!, $n: Int! = 2) { project(number: 1) {
    name @skip(if: $yes) number @include(if: $yes) ... @skip(if: $yes) { bbox } ...f @include(if: $yes)
    tasks(first: $n) { edges { cursor node { state } } } } } fragment f on Project { status }"""
SOUND = [
    (
        """{ b: project(number: 1) { ...f tasks(first: 3) { nodes { n: number } } } a: project(number: 9) { ...f }
             b: project(number: 1) { __typename taskStates { byState { state numbers } } } }
           fragment f on Project { id tasks(first: 3) { totalCount nodes { state mappedBy { name } } } }""",
        {},
    ),
    (CONDITIONS, {"yes": True}),
    (CONDITIONS, {"yes": False, "n": 1}),
    (
        """query ($ids: [ID!]!, $id: ID!) { nodes(ids: $ids) { ...f } node(id: $id) { ...f } }
           fragment f on Node { __typename id ... on Task { geometry history { nodes { at kind } } }
             ... on Post { author { ... on Node { id } } } ... on Viewer { user { name } } }""",
        {"ids": IDS, "id": IDS[0]},
    ),
    (get_introspection_query(), {}),
    ('{ __type(name: "Node") { possibleTypes { name } } none: __type(name: "None") { name } }', {}),
    (
        """mutation { a: mapTask(project: 1, task: 4) { ...f } b: mapTask(project: 1, task: 6) { ...f }
             finishTask(project: 1, task: 4) { task { state project { progress { toCheck } } } }
             c: mapTask(project: 1, task: 6) { ...f } }
           fragment f on TaskPayload { task { state project { progress { toCheck } } } userErrors { code task } }""",
        {},
    ),
]
FAILING = [
    "{ site { publicUrl } project(number: 1) { name tasks(first: -1) { totalCount } } }",
    '{ site { publicUrl } projects(after: "none") { totalCount } }',
    "{ project(number: 1) { name a: task(number: 1) { priority } b: task(number: 3) { priority } } }",
    "{ site { publicUrl } project(number: 1) { tasks { nodes { number priority } } } }",
    f'{{ nodes(ids: ["{encode("Task", 1, 3)}", "{IDS[0]}"]) {{ ... on Task {{ priority }} }} }}',
    """mutation { a: mapTask(project: 1, task: 4) { task { history(first: -1) { totalCount } } }
         b: finishTask(project: 1, task: 4) { task { state } } }""",
]


async def test_data_and_errors_equal_those_of_graphql_core(site):
    scene = await set_scene(site)
    session = await authenticate(site.services.db, scene.clients["admin"].token)
    present = Task.of

    def with_a_null(record):
        task = present(record)
        task.priority = None if task.number == 3 else task.priority
        return task

    async def ours(query, variables, context):
        return await (await Operation.read({"query": query, "variables": variables}, context)).admit(context).execute()

    async def outcome(execute, query, variables):
        result = await execute(query, variables, Context(site.services, session))
        if query.startswith("mutation"):
            await scene.restore()
        # As text, because the order of the fields counts too.
        return to_json(result.data), [error.formatted for error in result.errors or ()]

    with patch.object(Task, "of", with_a_null):
        for query, variables in SOUND + [(query, {}) for query in FAILING]:
            data, errors = await outcome(ours, query, variables)
            assert (data, errors) == await outcome(schema.execute, query, variables), query
            assert bool(errors) == (query in FAILING), query


async def test_another_operations_variable_of_the_same_name_does_not_shape_a_plan(site):
    query = """query Page($n: Int!) { projects(first: $n) { totalCount } }
               query Some($n: [ID!]!) { nodes(ids: $n) { id } }"""
    for name, value, data in (("Some", ["none"], {"nodes": [None]}), ("Page", 1, {"projects": {"totalCount": 0}})):
        context = Context(site.services, None)
        operation = await Operation.read({"query": query, "operationName": name, "variables": {"n": value}}, context)
        assert (await operation.admit(context).execute()).data == data
