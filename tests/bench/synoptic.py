"""The summary at 1,000,000 posts and messages against 1,000, and posting to 10,000 members against 10."""

from dataclasses import dataclass

from sqlalchemy import text

from db import Database, User, ensure_user
from db.synoptic.counts import mend_project
from db.synoptic.summary import get_summaries
from db.talk.forums import boards, posts, reading
from db.talk.messages import mailbox
from tests.bench.figures import for_comparison, under, within
from tests.bench.harness import Stopwatch
from tests.bench.projects import stop_autovacuum
from tests.support.world import new_project

PROJECTS = 50
TOPICS = 5
FEW = 1_000
SMALL = 10
ROUNDS = 100
PAGE = 50
QUICK_MS = 50

# Half are posts, of which the reader has read the older half. Half are messages, of which one in ten is unread.
_LOAD = """
    INSERT INTO members (project_id, user_id, role, joined_at) SELECT id, :reader, 'MAPPER', '2000-01-01' FROM projects;
    INSERT INTO forums (project_id, title) SELECT id, 'Forum' FROM projects;
    INSERT INTO topics (project_id, forum_id, title, last_number)
    SELECT project_id, id, 'Topic', :per_topic FROM forums, generate_series(1, :topics);
    INSERT INTO posts (project_id, topic_id, number, thread, author_id, body, status, shown)
    SELECT project_id, id, n, n, :writer, 'Text', 'APPROVED', '{[2001-01-01,)}'
    FROM generate_series(1, :per_topic) n, topics ORDER BY n, id;
    INSERT INTO topic_reads
    SELECT :reader, id, project_id, int4multirange(int4range(1, last_number / 2 + 1)) FROM topics;
    INSERT INTO messages (project_id, sender_id, to_users, to_roles, to_all, subject, body)
    SELECT id, :writer, ARRAY[:reader], '{}', false, 'Subject', 'Text'
    FROM generate_series(1, :per_topic * :topics) n, projects ORDER BY n, id;
    INSERT INTO message_copies (user_id, message_id, project_id, sent, received, read)
    SELECT :reader, id, project_id, false, true, (id - 1) / :projects % 10 > 0 FROM messages
    UNION ALL SELECT :writer, id, project_id, true, false, true FROM messages
"""
_ON_DEMAND = text("""
    SELECT m.project_id,
        (SELECT count(*) FROM message_copies WHERE user_id = :user AND project_id = m.project_id AND NOT read),
        (SELECT count(*) FROM member_posts
         WHERE user_id = :user AND project_id = m.project_id AND audience = 'MAPPER' AND is_new)
    FROM members m WHERE user_id = :user
""")
_CROWD = text("""
    WITH crowd AS (INSERT INTO users (name) SELECT :project || ' ' || n FROM generate_series(2, :size) n RETURNING id)
    INSERT INTO members (project_id, user_id, role) SELECT :project, id, 'MAPPER' FROM crowd
""")


@dataclass
class Loaded:
    database: Database
    size: int
    writer: User
    reader: User
    projects: list[int]


async def run(bench):
    size = bench.sized(1_000_000, quick=50_000)
    async with bench.database() as small, bench.database() as large:
        few, many = await _load(bench, small, FEW), await _load(bench, large, size)
        return [*await _summaries(bench, few, many), *await _everyday(bench, many), *await _posting(bench, many)]


async def _load(bench, database, size):
    bench.say(f"loading {size:,} posts and messages")
    await stop_autovacuum(database)
    projects = [await new_project(database, 1) for _ in range(PROJECTS)]
    writer, reader = await ensure_user(database, "admin"), await ensure_user(database, "reader")
    sizes = {"projects": PROJECTS, "topics": TOPICS, "per_topic": size // 2 // PROJECTS // TOPICS}
    async with database.transaction() as transaction:
        # Checking foreign keys row by row would take most of the run.
        await transaction.run(text("SET LOCAL session_replication_role = replica"))
        for statement in _LOAD.replace(":per_topic", "CAST(:per_topic AS integer)").split(";"):
            await transaction.run(text(statement), reader=reader.id, writer=writer.id, **sizes)
    await database.run(text("VACUUM ANALYZE"))
    bench.say("building the summary")
    assert sum([await mend_project(database, project) for project in projects]) == 2 * PROJECTS
    return Loaded(database, size, writer, reader, projects)


async def _summaries(bench, few, many):
    bench.say("reading the summary")
    watch = Stopwatch()
    for lap in range(ROUNDS):
        for size, scene in ((FEW, few), (many.size, many)):
            user = scene.reader.id
            rows = (await watch.time(size, get_summaries(scene.database, [user])))[user]
            if lap % 40 == 0:
                counted = await watch.time(("counting", size), scene.database.rows(_ON_DEMAND, user=user))
                assert {(row.project, row.new_messages, row.new_posts) for row in rows} == set(map(tuple, counted))
                assert sum(row.new_posts for row in rows) == size // 4
    work = f"{PROJECTS} projects, {many.size:,} posts and messages against {FEW:,}"
    counting = within("", watch.median(("counting", many.size)), watch.median(("counting", FEW)), 1)
    return [
        within(f"the summary: {work}", watch.median(many.size), watch.median(FEW), 1.3),
        for_comparison(f"counting on demand: {work}", counting.measured, counting.ratio),
    ]


async def _everyday(bench, scene):
    bench.say("paging, posting, reading and moderating")
    database, writer, reader, watch = scene.database, scene.writer, scene.reader, Stopwatch()
    for project in scene.projects[:20]:
        topic = await database.value(text("SELECT min(id) FROM topics WHERE project_id = :project"), project=project)
        for work, listing, parent in (
            ("a page of posts", reading.list_posts(reader.id, None, False), topic),
            ("a page of new posts", reading.list_posts(reader.id, None, True), topic),
            ("a page of messages", mailbox.list_messages(reader.id, None, False), 0),
            ("a page of sent messages", mailbox.list_messages(writer.id, None, False, sent=True), 0),
            ("a page of a project's messages", mailbox.list_project_messages(reader.id, False), project),
            ("a page of a project's unread messages", mailbox.list_project_messages(reader.id, True), project),
        ):
            page = await watch.time(work, listing.first(database, PAGE, parent))
            assert len(page) == PAGE
        for work, listing in (
            ("an empty inbox", mailbox.list_messages(writer.id, None, False)),
            ("an empty list of sent messages", mailbox.list_messages(reader.id, None, False, sent=True)),
        ):
            assert not await watch.time(work, listing.first(database, PAGE))
        await watch.time("marking a message read", mailbox.mark_messages(database, reader, [page[0].id], True))
        post = await watch.time("posting", posts.create_post(database, writer, topic, "Text"))
        await watch.time("marking a topic read", posts.mark_topic_read(database, reader, topic))
        for approve in (False, True):
            await watch.time("moderating", posts.moderate_post(database, writer, post.id, approve))
    return [under(f"{work}, at {scene.size:,}", watch.median(work) * 1000, QUICK_MS, "ms") for work in watch.laps]


async def _posting(bench, scene):
    large = bench.sized(10_000, quick=100)
    bench.say(f"posting to {large:,} members")
    database, writer, watch, topics = scene.database, scene.writer, Stopwatch(), {}
    for size in (SMALL, large):
        project = await new_project(database, 1)
        await database.run(_CROWD, project=project, size=size)
        assert await mend_project(database, project) == size
        forum = await boards.create_forum(database, writer, project, {"title": "Forum"})
        topics[size] = (await boards.create_topic(database, writer, forum.id, "Topic")).id
    for _ in range(ROUNDS):
        for size, topic in topics.items():
            post = await watch.time(size, posts.create_post(database, writer, topic, "Text"))
    for approve in (False, True) * 5:
        await watch.time("moderating", posts.moderate_post(database, writer, post.id, approve))
    member = (await ensure_user(database, f"{project} {large}")).id
    assert [row.new_posts for row in (await get_summaries(database, [member]))[member]] == [ROUNDS]
    return [
        within(f"posting to {large:,} members against {SMALL}", watch.median(large), watch.median(SMALL), 2),
        under(f"moderating among {large:,} members", watch.median("moderating") * 1000, QUICK_MS, "ms"),
    ]
