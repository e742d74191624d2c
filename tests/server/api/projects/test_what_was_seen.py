"""A request acts on what its sender saw, and working earns no right that the project later withholds."""

import pytest

from tests.support.scene import Scene
from tests.support.world import new_project, run_jobs

RIGHTS = "{ project(number: 1) { viewerRights { role isMember mayMap } } }"
TOLD = "{ viewer { notifications { nodes { text } } } }"


@pytest.fixture
async def people(site):
    await new_project(site.database)
    return [await site.client(name) for name in ("admin", "ann", "bob")]


async def told(site, client):
    await run_jobs(site.database, "notify_pending_group_users")
    return [each["text"] for each in (await client(TOLD))["viewer"]["notifications"]["nodes"]]


async def ask(client, role, text=""):
    return (await client.do(f'requestToJoin(project: 1, role: {role}, text: "{text}")', "request { id }"))["request"][
        "id"
    ]


async def role_of(client):
    return (await client(RIGHTS))["project"]["viewerRights"]["role"]


@pytest.mark.parametrize(("expired", "code"), [(True, "LOCK_EXPIRED"), (False, "NOT_LOCK_HOLDER")])
async def test_a_manager_who_lost_their_lock_does_not_end_the_next(site, people, expired, code):
    admin, ann, bob = people
    await admin.do(f'addMember(project: 1, user: "{bob.id}", role: MANAGER)')
    own = (await admin.do("mapTask(project: 1, task: 1)", "action { position }"))["action"]["position"]
    await (Scene(site.database, 1, {}).play("OVERDUE 1") if expired else bob.do("releaseTask(project: 1, task: 1)"))
    await ann.do("mapTask(project: 1, task: 1)")
    taken = (await ann.do("extendLock(project: 1, task: 1)", "task { lock { position } }"))["task"]["lock"]["position"]
    assert taken == 3
    assert await admin.refusal("releaseTask(project: 1, task: 1)") == code
    assert await admin.refusal(f"releaseTask(project: 1, task: 1, position: {own})") == "WRONG_STATE"
    released = await admin.do(f"releaseTask(project: 1, task: 1, position: {taken})", "task { state }")
    assert released == {"task": {"state": "TO_MAP"}}


async def test_an_answer_grants_only_the_role_that_was_shown(site, people):
    admin, ann, _ = people
    seen = await ask(ann, "MAPPER")
    assert await ask(ann, "MAPPER", "Please") == seen
    assert await told(site, admin) == ["ann asked to join as a mapper."]
    newer = await ask(ann, "CHECKER")
    assert await admin.refusal(f'answerJoinRequest(request: "{seen}", accept: true)') == "WRONG_STATE"
    assert (await role_of(ann), await told(site, admin)) == (None, ["ann asked to join as a checker."])
    listed = await admin("{ project(number: 1) { joinRequests { nodes { id } } } }")
    assert listed["project"]["joinRequests"]["nodes"] == [{"id": newer}]

    await admin.do(f'addMember(project: 1, user: "{ann.id}", role: MAPPER)')
    assert await told(site, ann) == []
    await admin.do(f'answerJoinRequest(request: "{newer}", accept: true)')
    assert await role_of(ann) == "CHECKER"


async def test_asking_again_loses_no_answer(site, people):
    admin, ann, _ = people
    for accept in ("false", "true"):
        await admin.do(f'answerJoinRequest(request: "{await ask(ann, "MAPPER")}", accept: {accept})')
    await ask(ann, "CHECKER")
    assert await told(site, ann) == ["admin accepted your request to join.", "admin declined your request to join."]


async def test_membership_from_working_gives_nothing_that_the_project_withholds(site, people):
    admin, ann, bob = people
    for task, client in enumerate((ann, bob), 1):
        await client.do(f"mapTask(project: 1, task: {task})")
    await admin.do(f'addMember(project: 1, user: "{bob.id}")')
    roster = "{ project(number: 1) { taskStates { packed } members { nodes { user { name } role } } } }"

    async def after(changes):
        await admin.do(f"updateProject(project: 1, changes: {{ {changes} }})")
        project = (await admin(roster))["project"]
        roles = {member["user"]["name"]: member["role"] for member in project["members"]["nodes"]}
        assert (roles["bob"], project["taskStates"]["packed"]) == ("MAPPER", "0100")
        return roles.get("ann", "absent"), (await ann(RIGHTS))["project"]

    assert await after("restrictMapping: true") == (
        None,
        {"viewerRights": {"role": None, "isMember": True, "mayMap": False}},
    )
    await admin.do('sendMessage(project: 1, subject: "Hi", body: "Mappers", toRoles: [MAPPER])')
    assert (await ann("{ viewer { messages { totalCount } } }"))["viewer"]["messages"]["totalCount"] == 0
    assert await after("restrictMapping: false, private: true") == ("absent", None)
    assert (await ann("{ viewer { synoptic { rows { hidden } } } }"))["viewer"]["synoptic"]["rows"] == []
    assert await after("private: false") == (
        "MAPPER",
        {"viewerRights": {"role": "MAPPER", "isMember": True, "mayMap": True}},
    )


async def test_pending_posts_outlast_moderation_until_a_manager_chooses(site, people):
    admin, ann, bob = people
    for client in (ann, bob):
        await admin.do(f'addMember(project: 1, user: "{client.id}")')
    forum = (await admin.do('createForum(project: 1, title: "F", moderated: true)', "forum { id }"))["forum"]["id"]
    for title in ("Free", "Strict"):
        topic = (await admin.do(f'createTopic(forum: "{forum}", title: "{title}")', "topic { id }"))["topic"]["id"]
        await ann.do(f'createPost(topic: "{topic}", body: "{title}")')
    await admin.do(f'updateTopic(topic: "{topic}", changes: {{ moderated: true }})')
    for choice, waiting, new in (("false", ["Free", "Strict"], 0), ("true", ["Strict"], 1)):
        await admin.do(f'updateForum(forum: "{forum}", changes: {{ moderated: false }}, approvePending: {choice})')
        queue = (await admin("{ project(number: 1) { pendingPosts { nodes { body } } } }"))["project"]["pendingPosts"]
        assert [post["body"] for post in queue["nodes"]] == waiting
        assert (await bob("{ viewer { synoptic { rows { newPosts } } } }"))["viewer"]["synoptic"]["rows"] == [
            {"newPosts": new}
        ]
