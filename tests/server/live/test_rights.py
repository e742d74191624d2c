"""Subscriptions whose user or project changes while they are open, or while a frame is being made."""

import asyncio
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import text

from server.live import feed
from tests.support.watching import CHANGES, actions_through, held_frames, no_watchers, watchers
from tests.support.world import counted_statements, new_project

DESCRIPTIONS = """subscription ($after: Int) { taskChanges(project: 1, after: $after) {
    actions { task { project { description } } } } }"""
SUMMARY = "subscription { synoptic { rows { project { description } } } }"
COMMENT = 'commentOnTask(project: 1, task: 1, text: "Hello")'
# Plain statements send no signal, so only a check that follows the frame can notice them in time.
LOSSES = {
    "removed": ("DELETE FROM members WHERE user_id = :user", "NOT_FOUND"),
    "blocked": ("UPDATE users SET blocked = true WHERE id = :user", "NOT_FOUND"),
    "revoked": ("DELETE FROM tokens WHERE user_id = :user", "UNAUTHENTICATED"),
}


async def private_project(site):
    await new_project(site.database)
    admin, member = await site.client("admin"), await site.client("member")
    await admin.do(f'addMember(project: 1, user: "{member.id}", role: MAPPER)')
    await admin.do("updateProject(project: 1, changes: {private: true})")
    return admin, member


async def lose_access(site, client, loss):
    await site.database.run(text(LOSSES[loss][0]), user=client.user.id)
    await site.database.run(text("UPDATE projects SET description = 'Secret'"))


@pytest.mark.parametrize("lagging", [False, True])
@pytest.mark.parametrize("loss", LOSSES)
async def test_a_frame_that_was_read_after_the_loss_is_not_sent(site, monkeypatch, loss, lagging):
    admin, member = await private_project(site)
    await admin.do(COMMENT)
    held = held_frames(monkeypatch)
    async with member.subscribe(DESCRIPTIONS, after=0 if lagging else 1) as opened:
        await watchers(site, 1)
        if not lagging:
            await admin.do(COMMENT)
        await held.begun.wait()
        await lose_access(site, member, loss)
        held.go_on.set()
        assert await opened.error() == LOSSES[loss][1]


async def test_an_event_stream_sends_nothing_of_a_project_that_became_private(site, monkeypatch):
    await new_project(site.database)
    await (await site.client("admin")).do(COMMENT)
    held, body = held_frames(monkeypatch), {"query": DESCRIPTIONS, "variables": {"after": 0}}
    reply = asyncio.create_task(
        site.http.post(f"{site.url}/graphql", json=body, headers={"accept": "text/event-stream"})
    )
    await held.begun.wait()
    await site.database.run(text("UPDATE projects SET private = true, description = 'Secret'"))
    held.go_on.set()
    events = (await reply).text
    assert "NOT_FOUND" in events and "Secret" not in events


@pytest.mark.parametrize("loss", LOSSES)
async def test_a_summary_is_made_again_without_the_lost_project(site, monkeypatch, loss):
    _, member = await private_project(site)
    held = held_frames(monkeypatch)
    async with member.subscribe(SUMMARY) as opened:
        await held.begun.wait()
        await lose_access(site, member, loss)
        held.go_on.set()
        if loss == "revoked":
            assert await opened.error() == "UNAUTHENTICATED"
        else:
            assert await opened.data() == {"synoptic": {"rows": []}}


@pytest.mark.parametrize("change", ["is_admin = false", "blocked = true"])
async def test_an_admin_who_is_demoted_or_blocked_loses_their_rights_at_once(site, change):
    await new_project(site.database)
    admin, other = await site.client("admin"), await site.client("other")
    query = "subscription { taskChanges(project: 1, after: 0) { actions { by { rights { admin } } } } }"
    async with admin.subscribe(query) as opened:
        for rights in ({"admin": False}, None):
            await other.do(COMMENT)
            assert (await opened.data())["taskChanges"]["actions"] == [{"by": {"rights": rights}}]
            await site.database.run(text(f"UPDATE users SET {change} WHERE name = 'admin'"))


async def test_a_frame_has_the_present_name_of_its_own_subscriber(site):
    await new_project(site.database)
    user = await site.client("before")
    async with user.subscribe("subscription { taskChanges(project: 1) { actions { by { name } } } }") as opened:
        await watchers(site, 1)
        await site.database.run(text("UPDATE users SET name = 'after' WHERE name = 'before'"))
        await user.do(COMMENT)
        assert (await opened.data())["taskChanges"]["actions"] == [{"by": {"name": "after"}}]


async def test_subscribers_share_their_checks(site):
    await new_project(site.database)
    clients = [await site.client(f"user {n}") for n in range(40)]
    async with AsyncExitStack() as stack:
        sockets = [await stack.enter_async_context(client.subscribe(CHANGES, after=0)) for client in clients]
        for position in (1, 2):
            with counted_statements(site.services.db) as statements:
                await clients[0].do(COMMENT)
                for opened in sockets:
                    await actions_through(opened, position)
    assert 1 <= sum("watchers" in statement for statement in statements) <= 4


async def test_a_crowd_on_several_feeds_misses_nothing_and_only_who_lost_access_is_shut_out(site, monkeypatch):
    monkeypatch.setattr(feed, "WATCHERS_PER_FEED", 2)
    admin, member = await private_project(site)
    async with AsyncExitStack() as stack:
        crowd = [await stack.enter_async_context(admin.subscribe(CHANGES)) for _ in range(6)]
        await watchers(site, 6)
        leaving = await stack.enter_async_context(member.subscribe(CHANGES))
        await watchers(site, 7)
        assert len(site.services.hub._audiences[1].feeds) == 4
        await lose_access(site, member, "removed")
        for _ in range(5):
            await admin.do(COMMENT)
        assert await leaving.error() == "NOT_FOUND"
        for opened in crowd:
            assert [action["position"] for action in await actions_through(opened, 5)] == [1, 2, 3, 4, 5]
    await no_watchers(site)
