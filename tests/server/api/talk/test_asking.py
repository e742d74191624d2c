"""Outsiders write to managers, and take part in public forums."""

from sqlalchemy import text

from db.admin.verify import verify
from db.talk.messages import sending
from tests.support.talking import new_topic, post, send, summary
from tests.support.world import run_jobs

ASK = 'sendMessage(project: 1, toManagers: true, subject: "Help", body: "How?")'


async def inbox(client):
    viewer = (await client("{ viewer { unreadMessages messages { totalCount nodes { sender { name } } } } }"))["viewer"]
    senders = [message["sender"]["name"] for message in viewer["messages"]["nodes"]]
    assert viewer["unreadMessages"] == viewer["messages"]["totalCount"] == len(senders)
    return senders


async def reply(client, message, more=""):
    call = f'replyToMessage(message: "{message}", body: "So" {more})'
    return (await client.do(call, "message { id }"))["message"]["id"]


async def test_an_outsider_asks_the_managers_and_answers_their_reply(site, people):
    admin, ann, bob = people
    zed = await site.client("zed")
    await admin.do(f'addMember(project: 1, user: "{ann.id}", role: MANAGER)')
    question = (await zed.do(ASK, "message { id }"))["message"]["id"]
    await reply(zed, await reply(ann, question, "toAll: true"))
    assert [await inbox(each) for each in (admin, ann, bob, zed)] == [["ann", "zed"], ["zed", "zed"], [], ["ann"]]
    assert (await summary(ann), await summary(zed), await verify(site.database)) == ([(1, 2, 0)], [], [])
    assert await zed.refusal(ASK.replace("subject", f'to: ["{bob.id}"], subject')) == "FORBIDDEN"
    assert await ann.refusal(ASK.replace("subject", f'to: ["{zed.id}"], subject')) == "INVALID_INPUT"
    await admin.do("updateProject(project: 1, changes: {private: true})")
    assert (await zed.refusal(ASK), await inbox(zed)) == ("NOT_FOUND", [])


async def test_admins_answer_where_no_manager_is_left(site, people):
    await site.database.run(text("DELETE FROM members WHERE role = 'MANAGER'"))
    await (await site.client("zed")).do(ASK)
    assert [await inbox(each) for each in people] == [["zed"], [], []]


async def test_the_limit_is_by_the_hour_and_spares_managers_and_other_messages(site, people, monkeypatch):
    admin, ann, bob = people
    monkeypatch.setattr(sending, "HELP_PER_HOUR", 2)
    question = (await ann.do(ASK, "message { id }"))["message"]["id"]
    answers = [await reply(admin, question) for _ in range(3)]
    await reply(ann, answers[0])
    assert await ann.refusal(ASK) == "TOO_LARGE"
    await send(ann, bob)
    await site.database.run(text("UPDATE messages SET sent_at = sent_at - interval '1 hour'"))
    await ann.do(ASK)


async def test_a_reply_to_all_skips_those_who_left_and_gives_no_right_to_write_to_many(people):
    admin, ann, bob = people
    words = 'subject: "s", body: "b"'
    some, everyone = [
        (await admin.do(f"sendMessage(project: 1, {to}, {words})", "message { id }"))["message"]["id"]
        for to in (f'to: ["{ann.id}", "{bob.id}"]', "toAll: true")
    ]
    await reply(ann, some, "toAll: true")
    assert await inbox(bob) == ["ann", "admin", "admin"]
    await admin.do(f'removeMember(project: 1, user: "{bob.id}")')
    await reply(ann, some, "toAll: true")
    assert await inbox(admin) == ["ann", "ann"]
    assert await ann.refusal(f'replyToMessage(message: "{everyone}", body: "b", toAll: true)') == "FORBIDDEN"


async def test_a_forum_is_opened_and_closed_even_in_an_archived_project(site, people):
    admin, ann, _ = people
    zed, (forum, topic) = await site.client("zed"), await new_topic(admin)
    change = f'updateForum(forum: "{forum}", changes: {{%s}})'

    async def state():
        await run_jobs(site.database, "notify_verifications_and_comments")
        forums = "forums(first: 2) { nodes { topics(first: 2) { nodes { posts { totalCount } } } } }"
        nodes = (await site.anonymous(f"{{ project(number: 1) {{ {forums} }} }}"))["project"]["forums"]["nodes"]
        told = (await zed("{ viewer { unreadNotifications } }"))["viewer"]["unreadNotifications"]
        return [each["topics"]["nodes"][0]["posts"]["totalCount"] for each in nodes], told

    assert await state() == ([], 0)
    assert await admin.refusal(change % "public: true, roles: [MAPPER]") == "INVALID_INPUT"
    assert await admin.refusal(f'updateTopic(topic: "{topic}", changes: {{public: true}})') == "INVALID_INPUT"
    await admin.do(change % "public: true, moderated: true")
    waiting = await post(zed, topic)
    await admin.do(f'createPost(topic: "{topic}", body: "Welcome, @zed")')
    assert await state() == ([1], 1)
    await admin.do(f'moderatePost(post: "{waiting}", approve: true)')
    assert (await state(), await summary(ann)) == (([2], 1), [(1, 0, 2)])
    await site.database.run(text("UPDATE projects SET status = 'ARCHIVED'"))
    await admin.do(change % "public: false")
    assert (await state(), await summary(ann), await verify(site.database)) == (([], 0), [(1, 0, 2)], [])
