"""What Relay needs of a server, and its real compiler."""

import json
import shutil
import subprocess
from unittest.mock import patch

import pytest

from server.api.core.ids import encode
from server.api.core.reads import Reads
from tests.support.paths import CHECKOUT
from tests.support.world import new_project

SCREEN = """
graphql`query screenQuery($ids: [ID!]!) {
  viewer { id ...screen_viewer } project(number: 1) { ...screen_project } nodes(ids: $ids) { id }
}`;
graphql`fragment screen_project on Project @refetchable(queryName: "screenTasksQuery")
  @argumentDefinitions(count: {type: "Int", defaultValue: 2}, cursor: {type: "String"}) {
  tasks(first: $count, after: $cursor) @connection(key: "screen_tasks") { edges { node { number } } }
}`;
graphql`fragment screen_viewer on Viewer @refetchable(queryName: "screenProjectsQuery")
  @argumentDefinitions(count: {type: "Int", defaultValue: 2}, cursor: {type: "String"}) {
  projects(first: $count, after: $cursor) @connection(key: "screen_projects") { edges { node { name } } }
}`;
"""
NODES = "query ($ids: [ID!]!) { nodes(ids: $ids) { id } }"


@pytest.mark.slow
@pytest.mark.skipif(shutil.which("npm") is None, reason="Relay's compiler needs Node and `npm` on PATH.")
async def test_relays_compiler_makes_queries_that_page_and_refetch(site, tmp_path):
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", tmp_path, "relay-compiler@21.0.1"]
    subprocess.run(install, check=True, timeout=300)
    shutil.copy(CHECKOUT / "schema.graphql", tmp_path)
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "screen.js").write_text(SCREEN)
    config = {"src": "src", "schema": "schema.graphql", "language": "javascript", "eagerEsModules": False}
    (tmp_path / "relay.config.json").write_text(json.dumps(config))
    subprocess.run([tmp_path / "node_modules" / ".bin" / "relay-compiler"], cwd=tmp_path, check=True, timeout=120)

    def compiled(name):
        script = f"require('./src/__generated__/{name}.graphql.js').params.text"
        return subprocess.check_output(["node", "--print", script], cwd=tmp_path, text=True)

    await new_project(site.database, 3, 1)
    admin = await site.client("admin")
    first = await admin(compiled("screenQuery"), ids=[admin.id])
    cursor = first["project"]["tasks"]["pageInfo"]["endCursor"]
    tasks = (await admin(compiled("screenTasksQuery"), id=first["project"]["id"], cursor=cursor))["node"]["tasks"]
    assert ([edge["node"]["number"] for edge in tasks["edges"]], tasks["pageInfo"]["hasNextPage"]) == ([3], False)
    assert (await admin(compiled("screenProjectsQuery")))["viewer"] == first["viewer"]


async def test_page_info_says_where_a_page_starts_and_ends(site):
    await new_project(site.database, 3, 1)
    query = """query ($after: String) { project(number: 1) { tasks(first: 2, after: $after) {
        edges { cursor } pageInfo { hasPreviousPage hasNextPage startCursor endCursor } } } }"""
    after = None
    for size, before, more in [(2, False, True), (1, True, False), (0, True, False)]:
        page = (await site.anonymous(query, after=after))["project"]["tasks"]
        cursors = [edge["cursor"] for edge in page["edges"]] or [None]
        assert (len(page["edges"]), *page["pageInfo"].values()) == (size, before, more, cursors[0], cursors[-1])
        after = cursors[-1]


async def test_nodes_keep_their_order_with_nulls_for_what_is_hidden(site):
    await new_project(site.database)
    await new_project(site.database)
    admin, ann = await site.client("admin"), await site.client("ann")
    await admin.do("updateProject(project: 2, changes: {private: true})")
    own, another = [(await client("{ viewer { id } }"))["viewer"]["id"] for client in (ann, admin)]
    seen = [encode("Task", 1, 2), own, ann.id, encode("Project", 1), encode("Task", 1, 2)]
    hidden = [encode("Project", 2), encode("Task", 2, 1), another, encode("Project", 3), "nonsense"]
    found = await ann(NODES, ids=[id for pair in zip(seen, hidden, strict=True) for id in pair])
    assert found["nodes"] == [node for id in seen for node in ({"id": id}, None)]
    assert own != ann.id
    assert await site.anonymous(NODES, ids=[own]) == {"nodes": [None]}


async def test_nodes_of_one_kind_are_read_together(site):
    await new_project(site.database, 10, 10)
    with patch.object(Reads, "_read", autospec=True, side_effect=Reads._read) as read:
        found = await site.anonymous(NODES, ids=[encode("Task", 1, number) for number in range(1, 101)])
    assert (None in found["nodes"], read.call_count) == (False, 2)
