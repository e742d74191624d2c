from sqlalchemy import text

from db.notifications import mentions
from tests.support.world import new_project, new_users


async def test_long_texts_are_parsed_in_another_process(database, monkeypatch):
    zoe, other = await new_users(database, 2, "Zoë")
    monkeypatch.delattr(mentions, "mentioned_names")
    texts = {1: "@[Zoë 0] `@[Zoë 1]` " + "and " * 500, 2: "#managers", 3: "@[Zoë 1]"}
    named = {key: (each.users, each.groups) for key, each in (await mentions.people_named(database, texts)).items()}
    assert named == {1: ({zoe.id}, []), 2: (set(), ["MANAGERS"]), 3: ({other.id}, [])}


async def test_a_post_can_be_edited_while_it_is_parsed_and_its_new_text_counts(site, monkeypatch):
    await new_project(site.database)
    admin, _, bob = [await site.client(name) for name in ("admin", "ann", "bob")]
    await admin.do(f'addMember(project: 1, user: "{bob.id}", role: MAPPER)')
    forum = (await admin.do('createForum(project: 1, title: "Talk")', "forum { id }"))["forum"]["id"]
    topic = (await admin.do(f'createTopic(forum: "{forum}", title: "Roads")', "topic { id }"))["topic"]["id"]
    post = (await admin.do(f'createPost(topic: "{topic}", body: "@ann")', "post { id }"))["post"]["id"]
    people_named = mentions.people_named

    async def edited_meanwhile(db, texts):
        monkeypatch.setattr(mentions, "people_named", people_named)
        await admin.do(f'editPost(post: "{post}", body: "@bob")')
        return await people_named(db, texts)

    monkeypatch.setattr(mentions, "people_named", edited_meanwhile)
    assert [await mentions.tell_of_posts(site.database) for _ in range(2)] == [0, 1]
    assert await site.database.values(text("SELECT user_id FROM notifications")) == [bob.user.id]
