"""The walk through adding a kind of action works as it is written, on a database that has data."""

import re
import shutil

import pytest

from db.admin.migrate import NEWEST_REVISION
from tests.support.databases import scratch_database
from tests.support.paths import CHECKOUT
from tests.support.servers import Client, http_client, mapledger, server_process
from tests.support.world import new_project

pytestmark = pytest.mark.slow

PAGE = (CHECKOUT / "docs" / "adding-an-action.md").read_text()


@pytest.fixture
def edited_source(tmp_path):
    for folder in ("db", "jobs", "server", "alembic"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("web"))
    edits = re.findall(r"^--- (\S+)\n (.*\n)\+(.*\n)", PAGE, re.M)
    assert len({file for file, _, _ in edits}) == 3
    for file, line, added in edits:
        source = (tmp_path / file).read_text()
        assert source.count(line) == 1
        (tmp_path / file).write_text(source.replace(line, line + added))
    file, migration = re.search(r"```python\n# (\S+)\n(.*?)```", PAGE, re.S).groups()
    (tmp_path / file).write_text(migration.replace("NEWEST", NEWEST_REVISION))
    return tmp_path


async def test_the_new_kind_works_everywhere(site, edited_source, cluster_url, monkeypatch):
    await new_project(site.database)
    ann, admin = await site.client("ann"), await site.client("admin")
    await ann.do("mapTask(project: 1, task: 1)")
    await admin.do('createTrigger(project: 1, name: "Ann", by: "' + ann.id + '")')
    monkeypatch.setenv("PYTHONPATH", str(edited_source))
    url, backup = site.database.url, edited_source / "backup"
    with server_process(database_url=url) as process:
        async with http_client() as http:
            ann, admin = (Client(http, process.url, each.token) for each in (ann, admin))
            done = await ann.do("markEmpty(project: 1, task: 1)", "task { state mappedBy { name } allowedActions }")
            assert done["task"] == {
                "state": "TO_CHECK",
                "mappedBy": {"name": "ann"},
                "allowedActions": ["UNDO", "COMMENT"],
            }
            await admin.do("runJobs")
            assert (await ann("{ viewer { statistics { total { mapped } } } }"))["viewer"]["statistics"]["total"] == {
                "mapped": 1
            }
            told = await admin("{ viewer { notifications { nodes { text } } } }")
            assert told["viewer"]["notifications"]["nodes"] == [{"text": "ann found task 1 empty."}]
    assert mapledger("db", "backup", backup, database_url=url).returncode == 0
    with scratch_database(cluster_url) as other:
        restored = mapledger("db", "restore", backup, database_url=other)
        assert restored.returncode == 0, restored.stderr
        assert mapledger("verify", database_url=other).returncode == 0
