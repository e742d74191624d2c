"""The release fills a database, and this version opens it: in place, and from the release's backup."""

import re
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
from graphql import get_named_type, is_enum_type, is_leaf_type
from psycopg.conninfo import conninfo_to_dict

from db.admin.migrate import migrate
from tests.support.databases import scratch_database
from tests.support.release import THIS_VERSION, Api, unpack_release
from tests.support.release_catalog import rows_of, schema_of
from tests.support.release_data import BATCHES, FLOOD, IMPORTED, READERS, RESET, Filling, check_task, map_task
from tests.support.release_peers import running_peers
from tests.support.release_replies import Recording, comparable, download
from tests.support.world import ZOOM, grid_area

pytestmark = pytest.mark.slow

NEVER_SEEN = {
    "Query.node": "It is how the recording reads everything else.",
    "Query.previewProject": "It reads nothing that is stored.",
    "Synoptic.notice": "It comes from the operator's settings.",
}
"""The fields that have no value in any recorded reply, and why."""
WORDINGS = [
    r"bo approved task 1, and mentioned you\.",
    r"bo sent back tasks 1 and 2\.",
    r"bo approved task 4, and sent back tasks 1, 2 and 3\.",
    r"bo approved tasks 2, .*, 11 and 1 more, sent back task 1, and mentioned you on tasks 1, .* and 2 more\.",
    r"bo commented on task 1\.",
    r"bo commented on task 1, and mentioned you\.",
    r"ana mentioned you on task 1\.",
    r"bo mentioned you in a post\.",
    r"An automatic check flagged task 1\. Finished after \d+ seconds? of mapping\. The threshold is 30\.",
    r"An automatic check flagged .* more\. Approved after .* per task\. The threshold is 1,000\. Sent back 4 times\..*",
    r"An automatic check flagged task 1\. Sent back 1 time\. The threshold is 1\.",
    r"An automatic check flagged tasks 1, 2, 3 and 4\.",
    r"ana asked to join as a mapper\.",
    r"bo asked to join as a checker\.",
    r"admin accepted your request to join\.",
    r"admin declined your request to join\.",
    r"ana began to map task 1\.",
    r"ana finished task 1\.",
    r"bo began to check tasks 2, .* and 2 more\.",
    r"ana released task \d+\.",
    r"Zoë Li extended the lock on task 6\.",
    r"Zoë Li split task 6\.",
    r"The server ended the expired lock on task 9\.",
    r"ana marked task 4 as unmappable\.",
    r"bo undid an action on task 5\.",
    r"cy changed the state of task 8\.",
    r"ana finished task \d+, and took the project to at least 50% mapped\.",
    r"bo approved .*, and took the project to at least 25% done\.",
]
ABOUT_RESETS = f"""{{
    project(number: {RESET}) {{
        id
        tasks {{ nodes {{ id state mappedBy {{ name }} history {{ nodes {{ id }} }} }} }}
    }}
    viewer {{ sentBack {{ totalCount }} statistics {{ total {{ sentBack }} }} }}
}}"""


@pytest.fixture(scope="module")
def release(cluster_url, tmp_path_factory):
    """The database that the release filled, its backup, and what the release replied."""
    version, schema = unpack_release(tmp_path_factory.mktemp("release"))
    backup = tmp_path_factory.mktemp("backup") / "backup"
    with scratch_database(cluster_url) as url, running_peers() as (inbox, settings):
        with version.serving(url, **settings) as http:
            api = Api(http, schema)
            filling = Filling(api, partial(version.run, url), inbox)
            filling.fill()
            retried = api.retry_all()
            resets = api.ask("rita", ABOUT_RESETS)
            changed = [resets["project"]["id"], *(task["id"] for task in resets["project"]["tasks"]["nodes"])]
            recording = Recording(api, READERS, left_out=changed)
            version.run(url, "db", "backup", backup)
        yield SimpleNamespace(
            url=url,
            backup=backup,
            settings=settings,
            api=api,
            links=filling.links,
            recording=recording,
            resets=resets,
            retried=retried,
        )


def test_the_release_made_every_kind_of_data(release):
    assert [table for table, rows in rows_of(release.url).items() if not rows] == []

    schema, values = release.api.schema, release.recording.values
    missing, types = set(), [schema.query_type]
    for kind in types:
        for name, field in kind.fields.items():
            label, target = f"{kind}.{name}", get_named_type(field.type)
            if not values[label] or ("after" in field.args and label not in release.recording.cursors):
                missing.add(label)
            elif is_enum_type(target):
                missing |= {f"{target}.{value}" for value in set(target.values) - set(values[target.name])}
            elif not is_leaf_type(target) and target not in types:
                types.append(target)
    assert missing == set(NEVER_SEEN)

    texts = set(values["Notification.text"])
    assert [wording for wording in WORDINGS if not any(re.fullmatch(wording, text) for text in texts)] == []
    keyed = {name for name, field in schema.mutation_type.fields.items() if "key" in field.args}
    # A retry gives the first result, unless its user or what it made has since been blocked or deleted.
    retries = [
        (call, again) for call, again in zip(release.api.keyed, release.retried, strict=True) if not again["userErrors"]
    ]
    assert [call for call, again in retries if call[-1] != again] == []
    assert {mutation for (_, mutation, *_), _ in retries} == keyed
    assert {status for _, _, (status, *_) in release.recording.files} == {200}
    assert any("/signed/" in url for _, url, _ in release.recording.files)


@contextmanager
def opened(way, release, cluster_url):
    if way == "in place":
        with scratch_database(cluster_url, conninfo_to_dict(release.url)["dbname"]) as url:
            yield url
        return
    with scratch_database(cluster_url) as url:
        if way == "restored after migrating":
            migrate(url)
        THIS_VERSION.run(url, "db", "restore", release.backup)
        yield url


@pytest.mark.parametrize("way", ["in place", "restored", "restored after migrating"])
def test_this_version_opens_it(way, release, cluster_url, database_url):
    with opened(way, release, cluster_url) as url, THIS_VERSION.serving(url, **release.settings) as http:
        api = replace(release.api, http=http, credentials=dict(release.api.credentials), keyed=[*release.api.keyed])
        assert schema_of(url) == schema_of(database_url)
        check_replies(api, release.recording)
        check_resets(api, release.resets)
        check_retries(api, url, release.retried)
        THIS_VERSION.run(url, "verify")
        check_unfinished_work(api)
        check_links(api, release.links)
        check_new_settings(api)
        check_new_work(api)
        check_members(api)
        THIS_VERSION.run(url, "verify")


def check_replies(api, recording):
    """They are asked for with the release's tokens, cookies, ids, cursors and signed URLs."""
    for who, query, reply in recording.replies:
        assert comparable(api.post(who, query)) == comparable(reply), f"{who} asked {query}"
    for who, url, file in recording.files:
        assert comparable(download(api, who, url)) == comparable(file), f"{who} fetched {url}"
    assert api.request("revoked", "POST", "/graphql", json={"query": "{ __typename }"}).status_code == 401


def check_resets(api, before):
    """The one intended difference: setting a task back to TO_MAP ends its link to the earlier mapper."""
    tasks = before["project"]["tasks"]["nodes"]
    assert [task["mappedBy"] for task in tasks] == [{"name": "rita"}] * 3
    assert before["viewer"] == {"sentBack": {"totalCount": 1}, "statistics": {"total": {"sentBack": 1}}}
    after = api.ask("rita", ABOUT_RESETS)
    assert after["project"]["tasks"]["nodes"] == [task | {"mappedBy": None} for task in tasks]
    assert after["viewer"] == {"sentBack": {"totalCount": 0}, "statistics": {"total": {"sentBack": 0}}}


def check_retries(api, url, retried):
    before = rows_of(url)
    for call, now, then in zip(api.keyed, api.retry_all(), retried, strict=True):
        assert now == then, call
    used = next(arguments["key"] for who, _, arguments, _ in api.keyed if who == "ana")
    refused = api.attempt("ana", "commentOnTask", project=FLOOD, task=1, text="Another request", key=used)
    assert [error["code"] for error in refused["userErrors"]] == ["KEY_REUSED"]
    assert rows_of(url) == before


def notifications(api, who):
    found = api.ask(who, "{ viewer { notifications(first: 1000) { nodes { id text } } } }")
    return {each["id"]: each["text"] for each in found["viewer"]["notifications"]["nodes"]}


def told_by_jobs(api, *people):
    """Runs every job, and gives each person's new notifications, without the times that they name."""
    before = {who: notifications(api, who) for who in people}
    api.run_jobs()
    return [
        sorted(text.partition(" after ")[0] for id, text in notifications(api, who).items() if id not in before[who])
        for who in people
    ]


def check_unfinished_work(api):
    """The jobs go on where the release's stopped, and tell nobody anything twice."""
    (failing,) = api.ask("admin", "{ jobs { work(errorsOnly: true) { nodes { id } } } }")["jobs"]["work"]["nodes"]
    api.do("admin", "discardWork", ids=[failing["id"]])
    zoe, admin, ana = told_by_jobs(api, "Zoë Li", "admin", "ana")
    assert zoe == [
        "An automatic check flagged task 10. Approved",
        "An automatic check flagged task 10. Finished",
        "bo approved task 10.",
        "bo mentioned you in a post.",
    ]
    assert admin == ["late asked to join as a mapper."]
    assert ana == ["bo approved task 10.", "bo began to check task 10.", "bo began to check task 9."]
    assert api.ask("admin", "{ jobs { work { totalCount } } }") == {"jobs": {"work": {"totalCount": 0}}}


def check_links(api, links):
    api.sign_in("by link", api.request("anonymous", "POST", links["sign in"]))
    assert api.ask("by link", "{ viewer { user { name } } }")["viewer"]["user"] == {"name": "ana"}
    for link in ("confirm", "unsubscribe"):
        assert api.request("anonymous", "POST", links[link]).is_success
    query = "{ viewer { email { address { confirmed } preferences { frequency } } } }"
    assert api.ask("bo", query)["viewer"]["email"]["address"] == {"confirmed": True}
    assert {each["frequency"] for each in api.ask("ana", query)["viewer"]["email"]["preferences"]} == {"OFF"}


def check_new_settings(api):
    """The release's projects belong to nobody, and ask for nothing."""
    settings = "organisation { id } licence { id } mapLevel checkLevel teams { totalCount }"
    plain = {"organisation": None, "licence": None, "mapLevel": "BEGINNER", "checkLevel": "BEGINNER"}
    found = api.ask("admin", f"{{ projects {{ nodes {{ {settings} }} }} }}")["projects"]["nodes"]
    assert found and all(project == plain | {"teams": {"totalCount": 0}} for project in found)


def check_new_work(api):
    """It ends the release's locks, builds on its history, and takes numbers that the release has not used."""
    api.do("ana", "finishTask", project=FLOOD, task=11)
    api.do("bo", "markTasks", project=FLOOD, verdicts=[{"task": 8, "good": True}, {"task": 9, "good": False}])
    api.do("cy", "undoAction", project=FLOOD, task=1)
    map_task(api, "ana", FLOOD, 2)
    check_task(api, "bo", FLOOD, 2, "markBad")
    map_task(api, "ana", IMPORTED, 5, "splitTask")
    assert api.do("cy", "changeAllTasks", project=BATCHES, change="RESET")["changed"] == 12
    api.do("cy", "sendMessage", project=FLOOD, subject="Upgraded", body="All is well", toAll=True)
    api.do("admin", "createUser", name="newcomer")
    new = {"name": "New", "area": {"geojson": grid_area(2)}, "zoom": ZOOM}
    assert api.do("bo", "createProject", input=new)["project"]["number"] == IMPORTED + 1
    (told,) = told_by_jobs(api, "ana")
    assert "An automatic check flagged task 2. Sent back 4 times. The threshold is 3." in told
    assert "bo approved task 8, and sent back task 9." in told


def check_members(api):
    """Those who only joined by working are told apart from those who were given a role."""
    query = f"{{ project(number: {FLOOD}) {{ members {{ nodes {{ user {{ name }} }} }} }} }}"

    def names():
        return {member["user"]["name"] for member in api.ask("admin", query)["project"]["members"]["nodes"]}

    assert "Zoë Li" in names()
    api.do("admin", "updateProject", project=FLOOD, changes={"private": True})
    assert names() == {"admin", "ana", "bo", "cy"}
