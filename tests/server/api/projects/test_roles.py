import pytest

from tests.support.first_project import member, packed
from tests.support.watching import CHANGES, watchers
from tests.support.world import new_project

RIGHTS = "{ project(number: 1) { viewerRights { role mayMap mayCheck manages } } }"


@pytest.fixture
async def admin(site):
    await new_project(site.database)
    return await site.client("admin")


async def test_restrictions_follow_roles(site, admin):
    await admin.do("updateProject(project: 1, changes: {restrictMapping: true, restrictChecking: true})")
    stranger, mapper, checker = (
        await site.client("stranger"),
        await member(site, "m", "MAPPER"),
        await member(site, "c", "CHECKER"),
    )
    assert await stranger.refusal("mapRandom(project: 1)") == "FORBIDDEN"
    assert await stranger.refusal('commentOnTask(project: 1, task: 1, text: "hi")') == "FORBIDDEN"
    await checker.do("mapTask(project: 1, task: 1)")
    await checker.do("finishTask(project: 1, task: 1)")
    assert await mapper.refusal("checkRecent(project: 1)") == "FORBIDDEN"
    assert await checker.refusal("checkTasks(project: 1, tasks: [1])") == "OWN_WORK"
    assert await checker.refusal("updateProject(project: 1, changes: {allowSelfChecking: true})") == "FORBIDDEN"
    await admin.do("updateProject(project: 1, changes: {allowSelfChecking: true})")
    await checker.do("checkRecent(project: 1)")


async def test_joining_by_checking_does_not_open_restricted_mapping(site, admin):
    mapper, stranger = await site.client("mapper"), await site.client("stranger")
    await mapper.do("mapTask(project: 1, task: 1)")
    await mapper.do("finishTask(project: 1, task: 1)")
    await admin.do("updateProject(project: 1, changes: {restrictMapping: true})")
    await stranger.do("checkRecent(project: 1)")
    await stranger.do("markGood(project: 1, task: 1)")
    assert await stranger.refusal("mapRandom(project: 1)") == "FORBIDDEN"
    members = (await admin("{ project(number: 1) { members { nodes { role } } } }"))["project"]["members"]["nodes"]
    assert [each["role"] for each in members] == ["MANAGER", None, None]
    assert (await stranger("{ viewer { projects { totalCount } } }"))["viewer"]["projects"] == {"totalCount": 1}


async def test_requests_to_join(site, admin):
    await admin.do("updateProject(project: 1, changes: {restrictChecking: true})")
    asker, other = await site.client("asker"), await site.client("other")
    listed = "{ project(number: 1) { joinRequests { nodes { status text user { name } } } } }"
    assert await asker.refusal("requestToJoin(project: 1, role: MANAGER)") == "INVALID_INPUT"
    for accept, role in (("false", None), ("true", "CHECKER")):
        await asker.do("requestToJoin(project: 1)")
        request = (await asker.do('requestToJoin(project: 1, role: CHECKER, text: "Please")', "request { id }"))[
            "request"
        ]
        answer = f'answerJoinRequest(request: "{request["id"]}", accept: {accept})'
        assert await asker.refusal(answer) == "NOT_FOUND"
        await admin.do(answer)
        assert await admin.refusal(answer) == "WRONG_STATE"
        assert (await asker(RIGHTS))["project"]["viewerRights"]["role"] == role
    assert await asker.refusal("requestToJoin(project: 1)") == "WRONG_STATE"
    assert await asker(listed) == await admin(listed)
    assert [r["status"] for r in (await admin(listed))["project"]["joinRequests"]["nodes"]] == ["ACCEPTED"]
    assert (await other(listed))["project"]["joinRequests"]["nodes"] == []


async def test_the_last_manager_cannot_step_down(site, admin):
    manager = await member(site, "manager", "MANAGER")
    await manager.do(f'removeMember(project: 1, user: "{admin.id}")')
    assert await manager.refusal(f'removeMember(project: 1, user: "{manager.id}")') == "WRONG_STATE"
    assert await manager.refusal(f'addMember(project: 1, user: "{manager.id}")') == "WRONG_STATE"
    await member(site, "successor", "MANAGER")
    await manager.do(f'removeMember(project: 1, user: "{manager.id}")')


@pytest.mark.parametrize("block", ["blockUser(", "blockFromProject(project: 1, "])
async def test_a_blocked_user_loses_their_lock_and_can_only_read(site, admin, block):
    vandal = await member(site, "vandal", "MANAGER")
    await vandal.do("mapTask(project: 1, task: 1)")
    assert await vandal.refusal(f'{block}user: "{admin.id}")') in ("FORBIDDEN", "INVALID_INPUT")
    await admin.do(f'{block}user: "{vandal.id}")')
    assert await packed(vandal) == "0000"
    for call in ("mapRandom(project: 1)", "requestToJoin(project: 1)", "changeAllTasks(project: 1, change: MAPPED)"):
        assert await vandal.refusal(call) == "FORBIDDEN"
    await admin.do(f'{block}user: "{vandal.id}", blocked: false)')
    await vandal.do("mapRandom(project: 1)")


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ('removeMember(project: 1, user: "{user}")', "NOT_FOUND"),
        ('blockFromProject(project: 1, user: "{user}")', "NOT_FOUND"),
        ('blockUser(user: "{user}")', "NOT_FOUND"),
        ("updateProject(project: 1, changes: {{status: DRAFT}})", "NOT_FOUND"),
        ('deleteProject(project: 1, confirmName: "Flood")', "NOT_FOUND"),
        ('anonymiseUser(user: "{user}")', "UNAUTHENTICATED"),
        ('revokeToken(token: "{token}")', "UNAUTHENTICATED"),
    ],
)
async def test_losing_access_ends_an_open_subscription(site, admin, call, code):
    await admin.do("updateProject(project: 1, changes: {private: true})")
    user = await member(site, "user", "MAPPER")
    (token,) = (await user("{ viewer { tokens { nodes { id } } } }"))["viewer"]["tokens"]["nodes"]
    async with user.subscribe(CHANGES) as opened:
        await watchers(site, 1)
        await user.do("mapTask(project: 1, task: 1)")
        assert (await opened.data())["taskChanges"]["position"] == 1
        await (user if "Token" in call else admin).do(call.format(user=user.id, token=token["id"]))
        await admin.attempt('commentOnTask(project: 1, task: 1, text: "Now that they are gone")')
        assert await opened.error() == code


async def test_making_a_project_private_ends_anonymous_subscriptions(site, admin):
    async with site.anonymous.subscribe(CHANGES) as outside, admin.subscribe(CHANGES) as inside:
        await watchers(site, 2)
        await admin.do("updateProject(project: 1, changes: {private: true})")
        await admin.do("mapTask(project: 1, task: 1)")
        assert await outside.error() == "NOT_FOUND"
        assert (await inside.data())["taskChanges"]["position"] == 1


async def test_a_users_own_view(site, admin):
    await new_project(site.database)
    user = await site.client("user")
    for project in (1, 2):
        await user.do(f"mapTask(project: {project}, task: 1)")
        await user.do(f"finishTask(project: {project}, task: 1)")
        await admin.do(f"checkRecent(project: {project})")
        await admin.do(f'markTasks(project: {project}, verdicts: [{{task: 1, good: false, text: "Why {project}"}}])')
    await admin.do("mapTask(project: 1, task: 1)")
    await admin.do("finishTask(project: 1, task: 1)")
    await user.do("mapTask(project: 2, task: 1)")
    viewer = await user("""{ viewer { locks { number project { number } }
        sentBack { nodes { task { state } verdict { text by { name } } } }
        history(kinds: [MAP]) { nodes { task { project { number } } } } } }""")
    assert viewer["viewer"] == {
        "locks": [{"number": 1, "project": {"number": 2}}],
        "sentBack": {
            "nodes": [{"task": {"state": "LOCKED_FOR_MAPPING"}, "verdict": {"text": "Why 2", "by": {"name": "admin"}}}]
        },
        "history": {"nodes": [{"task": {"project": {"number": number}}} for number in (2, 2, 1)]},
    }
