import pytest

from db.core.markdown import mentioned_names, to_html
from server.settings import load_settings
from tests.support.first_project import member
from tests.support.servers import running_site
from tests.support.world import counted_statements, new_project, run_jobs

COUNTS = "rows { project { number } newMessages newPosts }"
SUMMARY = f"{{ viewer {{ synoptic {{ notice {COUNTS} }} }} }}"


@pytest.fixture
async def people(site):
    await new_project(site.database)
    return await site.client("admin"), await member(site, "ann", "MAPPER"), await member(site, "bob", "CHECKER")


def counts(synoptic):
    return [(row["project"]["number"], row["newMessages"], row["newPosts"]) for row in synoptic["rows"]]


async def summary(client, arguments=""):
    return counts((await client(f"{{ viewer {{ synoptic{arguments} {{ {COUNTS} }} }} }}"))["viewer"]["synoptic"])


async def send(sender, recipient, project=1):
    call = f'sendMessage(project: {project}, to: ["{recipient.id}"], subject: "Roads", body: "**Hi**")'
    return (await sender.do(call, "message { id }"))["message"]["id"]


async def new_topic(admin, settings=""):
    forum = (await admin.do(f'createForum(project: 1, title: "General" {settings})', "forum { id }"))["forum"]["id"]
    return forum, (await admin.do(f'createTopic(forum: "{forum}", title: "Rivers")', "topic { id }"))["topic"]["id"]


async def post(author, topic):
    return (await author.do(f'createPost(topic: "{topic}", body: "Text")', "post { id }"))["post"]["id"]


async def seen(client, id):
    return (await client("query ($id: ID!) { node(id: $id) { id } }", id=id))["node"] is not None


async def test_a_message_is_read_answered_filed_and_deleted(site, people):
    admin, ann, bob = people
    message = await send(ann, bob)
    assert [await seen(client, message) for client in (ann, bob, admin, site.anonymous)] == [True, True, False, False]
    assert await admin.refusal(f'markMessages(ids: ["{message}"], read: true)') == "NOT_FOUND"
    for read, new in (("true", 0), ("false", 1)):
        reply = await bob.do(f'markMessages(ids: ["{message}"], read: {read})', f"synoptic {{ {COUNTS} }}")
        assert counts(reply["synoptic"]) == [(1, new, 0)]
    await bob.do(f'replyToMessage(message: "{message}", body: "Hello")')
    inbox = await ann("{ viewer { messages { nodes { subject sender { name } to { name } replyTo { bodyHtml } } } } }")
    assert inbox["viewer"]["messages"]["nodes"] == [
        {
            "subject": "Re: Roads",
            "sender": {"name": "bob"},
            "to": [{"name": "ann"}],
            "replyTo": {"bodyHtml": "<p><strong>Hi</strong></p>\n"},
        }
    ]
    folder = (await bob.do('createFolder(name: "Later")', "folder { id }"))["folder"]["id"]
    assert await ann.refusal(f'moveMessages(ids: ["{message}"], folder: "{folder}")') == "NOT_FOUND"
    await bob.do(f'moveMessages(ids: ["{message}"], folder: "{folder}")')
    filed = await bob(f'{{ viewer {{ messages(folder: "{folder}") {{ nodes {{ folder {{ name }} }} }} }} }}')
    assert filed["viewer"]["messages"]["nodes"] == [{"folder": {"name": "Later"}}]
    await bob.do(f'deleteFolder(folder: "{folder}")')
    assert (await summary(bob), await seen(bob, message), await seen(ann, message)) == ([(1, 0, 0)], False, True)


async def test_only_managers_write_to_many_and_only_members_take_part(site, people):
    admin, ann, bob = people
    stranger, words = await site.client("stranger"), 'subject: "s", body: "b"'
    assert await ann.refusal(f"sendMessage(project: 1, toAll: true, {words})") == "FORBIDDEN"
    assert await ann.refusal(f'sendMessage(project: 1, to: ["{bob.id}", "{stranger.id}"], {words})') == "INVALID_INPUT"
    assert await stranger.refusal(f'sendMessage(project: 1, to: ["{ann.id}"], {words})') == "FORBIDDEN"
    for _ in range(2):
        await admin.do(f'sendMessage(project: 1, toRoles: [CHECKER], {words}, key: "k")')
    await admin.do(f"sendMessage(project: 1, toAll: true, {words})")
    assert [await summary(client) for client in people] == [[(1, 0, 0)], [(1, 1, 0)], [(1, 2, 0)]]
    _, topic = await new_topic(admin)
    assert not await seen(stranger, topic)


async def test_moderation_restriction_and_locking(people):
    admin, ann, bob = people
    forum, topic = await new_topic(admin, "moderated: true")
    first, second = await post(ann, topic), await post(ann, topic)
    assert [await seen(client, first) for client in people] == [True, True, False]
    assert await bob.refusal(f'createTopic(forum: "{forum}", title: "Unchecked")') == "FORBIDDEN"
    await admin.do(f'moderatePost(post: "{first}", approve: true)')
    await bob.do(f'markTopicRead(topic: "{topic}")')
    for id, approve in ((first, "false"), (first, "true"), (second, "true")):
        await admin.do(f'moderatePost(post: "{id}", approve: {approve})')
    row = await bob(
        """{ viewer { synoptic { rows { newPosts forums(first: 5) { nodes { newPosts
            topics(first: 5) { nodes { posts { nodes { isNew } } } } } } } } } }"""
    )
    topics = {"nodes": [{"posts": {"nodes": [{"isNew": False}, {"isNew": True}]}}]}
    assert row["viewer"]["synoptic"]["rows"] == [
        {"newPosts": 1, "forums": {"nodes": [{"newPosts": 1, "topics": topics}]}}
    ]
    assert await admin.refusal(f'editPost(post: "{first}", body: "Mine now")') == "FORBIDDEN"
    assert await ann.do(f'editPost(post: "{first}", body: "Changed")', "post { status }") == {
        "post": {"status": "PENDING"}
    }
    assert await admin.refusal(f'moderatePost(post: "{first}", approve: true, body: "Text")') == "WRONG_STATE"
    await admin.do(f'updateForum(forum: "{forum}", changes: {{locked: true}})')
    assert await ann.refusal(f'createPost(topic: "{topic}", body: "More")') == "WRONG_STATE"
    await admin.do(f'updateTopic(topic: "{topic}", changes: {{roles: [MAPPER]}})')
    assert (await summary(bob), await seen(bob, second), await seen(ann, second)) == ([(1, 0, 0)], False, True)


async def test_the_summary_arrives_live_and_ends_with_its_token(site, people):
    admin, ann, bob = people
    await new_project(site.database, name="Another")
    _, topic = await new_topic(admin)
    async with ann.subscribe(f"subscription {{ synoptic {{ {COUNTS} }} }}") as opened:
        for change, expected in [
            (lambda: post(ann, topic), [(1, 0, 0)]),
            (lambda: send(bob, ann), [(1, 1, 0)]),
            (lambda: post(bob, topic), [(1, 1, 1)]),
            (lambda: ann.do("mapRandom(project: 2)"), [(2, 0, 0), (1, 1, 1)]),
            (lambda: ann.do("hideProject(project: 2, hidden: true)"), [(1, 1, 1)]),
            (lambda: admin.do("updateProject(project: 1, changes: {forumsEnabled: false})"), [(1, 1, None)]),
            (lambda: admin.do(f'removeMember(project: 1, user: "{ann.id}")'), []),
        ]:
            await change()
            assert counts((await opened.data())["synoptic"]) == expected
        await admin.do(f'anonymiseUser(user: "{ann.id}")')
        assert await opened.error() == "UNAUTHENTICATED"
    async with site.anonymous.subscribe("subscription { synoptic { notice } }") as opened:
        assert await opened.error() == "UNAUTHENTICATED"


async def test_rows_are_ordered_hidden_and_left_out(site, people):
    admin, ann, _ = people
    for project, name in ((2, "alpha"), (3, "Zulu"), (4, "Draft")):
        await new_project(site.database, name=name, draft=name == "Draft")
        await admin.do(f'addMember(project: {project}, user: "{ann.id}", role: MANAGER)')
    await send(admin, ann, 3)
    await admin.do("updateProject(project: 2, changes: {messagesEnabled: false})")

    async def order(arguments=""):
        return [row[0] for row in await summary(ann, arguments)]

    assert await order() == [2, 1, 3]
    assert await order("(orderBy: [{column: NEW_MESSAGES, descending: true}])") == [3, 1, 2]
    assert await order("(orderBy: [{column: NEW_POSTS}, {column: PROJECT_NAME, descending: true}])") == [3, 1, 2]
    await ann.do("orderProjects(projects: [3])")
    assert await order() == [3, 2, 1]
    for call in ("hideProject(project: 3, hidden: true)", "hideInSynoptic(project: 3, hidden: false)"):
        await ann.do(call)
    assert (await order(), await order("(project: 3)")) == ([2, 1], [3])
    assert await order("(includeHidden: true, orderBy: [{column: HIDDEN}])") == [2, 1, 3]
    assert (await ann("{ viewer { projects { totalCount } } }"))["viewer"]["projects"] == {"totalCount": 3}
    await admin.do("updateProject(project: 2, changes: {forumsEnabled: false})")
    assert await order() == [1]
    await admin.do("mapTask(project: 2, task: 1)")
    await admin.do("finishTask(project: 2, task: 1)")
    assert await summary(ann) == [(2, None, None), (1, 0, 0)]


async def test_rows_count_the_tasks_that_wait_for_the_viewer(people):
    admin, ann, bob = people
    for client, task, end in (
        (ann, 1, "finishTask"),
        (ann, 2, "markUnmappable"),
        (ann, 3, "finishTask"),
        (bob, 4, "finishTask"),
    ):
        await client.do(f"mapTask(project: 1, task: {task})")
        await client.do(f"{end}(project: 1, task: {task})")
    await admin.do("checkTasks(project: 1, tasks: [3])")
    await admin.do("markBad(project: 1, task: 3)")
    query = "{ viewer { synoptic { rows { tasksSentBack tasksToCheck } } } }"
    rows = [(await client(query))["viewer"]["synoptic"]["rows"][0] for client in people]
    assert [tuple(row.values()) for row in rows] == [(0, 3), (1, 1), (0, 2)]


async def test_a_summary_is_one_statement_unless_links_are_selected(site, people):
    query = "{ viewer { synoptic { rows { newMessages newPosts } } } }"
    await people[1](query)
    with counted_statements(site.services.db) as statements:
        await people[1](query)
    assert len(statements) == 1 + 1, "the token, and the summary"


async def test_operator_settings(database, monkeypatch):
    for name, value in {"MESSAGES": "false", "ON_REQUEST": "true", "ORDER": "due_date"}.items():
        monkeypatch.setenv(f"MAPLEDGER_SYNOPTIC__{name}", value)
    for name in "ABC":
        await new_project(database, name=name)
    async with running_site(database) as site:
        admin = await site.client("admin")
        await admin.do("updateProject(project: 1, changes: {status: ARCHIVED})")
        await admin.do('updateProject(project: 3, changes: {dueAt: "2030-01-01T00:00:00Z"})')
        assert await summary(admin) == [(3, None, 0), (2, None, 0), (1, None, 0)]
        told = await admin("{ site { messagesColumn forumsColumn overviewOnRequest } }")
        assert list(told["site"].values()) == [False, True, True]
    async with running_site(database, synoptic={"overview": False, "notice": "Back soon"}) as site:
        admin = await site.client("admin")
        assert (await admin(SUMMARY))["viewer"]["synoptic"] == {"notice": "Back soon", "rows": []}
        assert await summary(admin, "(project: 2)") == [(2, None, 0)]
    monkeypatch.setenv("MAPLEDGER_SYNOPTIC__ORDER", "builtins:repr")
    assert load_settings().synoptic.order is repr


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>\n"),
        ("[x](javascript:alert(1))", "<p>[x](javascript:alert(1))</p>\n"),
        (
            "![x](https://a.example/p)",
            '<p>!<a href="https://a.example/p" rel="nofollow noopener noreferrer">x</a></p>\n',
        ),
    ],
)
def test_markup_stays_text(text, html):
    assert to_html(text) == html


def test_mentions():
    text = "Thanks @Zoë, @[Ana María] and @map_per_1. Not a@b.example, `@code` or https://x.example/@path. @Zoë!"
    assert mentioned_names(text) == ["Zoë", "Ana María", "map_per_1"]
    assert mentioned_names("@_dee_ and @[a*b*c], **@bold**") == ["_dee_", "a*b*c", "bold"]


@pytest.mark.parametrize(
    "hiding",
    [
        'moderatePost(post: "{post}", approve: false)',
        'updateTopic(topic: "{topic}", changes: {{roles: [CHECKER]}})',
        "updateProject(project: 1, changes: {{forumsEnabled: false}})",
    ],
)
async def test_a_mention_goes_when_its_post_is_hidden(site, people, hiding):
    admin, ann, bob = people
    _, topic = await new_topic(admin)
    post = (await bob.do(f'createPost(topic: "{topic}", body: "@ann look")', "post { id }"))["post"]["id"]
    await run_jobs(site.database, "notify_verifications_and_comments")

    async def told():
        viewer = (await ann("{ viewer { notifications { totalCount } synoptic { rows { newNotifications } } } }"))[
            "viewer"
        ]
        return viewer["notifications"]["totalCount"], viewer["synoptic"]["rows"][0]["newNotifications"]

    assert await told() == (1, 1)
    await admin.do(hiding.format(post=post, topic=topic))
    assert await told() == (0, 0)
