"""What clients and the database keep from the release, as literals that the release gave. None may ever change."""

import base64

from sqlalchemy import text

from tests.support.full_site import set_scene

AREA = '{geojson: {type: "Polygon", coordinates: [[[35, -20], [36, -20], [36, -19], [35, -19], [35, -20]]]}}'
TEXT = '"Zoë\'s \\"地図\\"\\n🗺"'
# Who calls it, the call without its closing bracket, and the start of its retry key's fingerprint, if it takes a key.
CALLS = [
    (
        "admin",
        f'createProject(input: {{name: "Flood", description: {TEXT}, area: {AREA}, zoom: 9}}',
        "a52fdc99317ac2f9",
    ),
    (
        "admin",
        f'createProject(input: {{name: "B", area: {AREA}, layout: FEATURES, draft: true, private: true}}',
        "da24712243ef32e3",
    ),
    ("ana", "mapTask(project: 1, task: 1", "7cb335f81d5aa182"),
    ("ana", f"finishTask(project: 1, task: 1, text: {TEXT}", "658cae9bad744975"),
    ("ana", "mapTask(project: 1, task: 2", "f350ba0c12bb5c7d"),
    ("ana", "markUnmappable(project: 1, task: 2", "0bcb2046dc5d88b4"),
    ("admin", "checkTasks(project: 1, tasks: [2, 1]", "c3678cafb18be4ab"),
    (
        "admin",
        'markTasks(project: 1, verdicts: [{task: 2, good: true}, {task: 1, good: false, text: "No"}]',
        "98290a9d53796c0c",
    ),
    ("admin", "undoAction(project: 1, task: 1, position: 8", "6574a09bec10ce15"),
    ("admin", "checkRecent(project: 1", "124586e9e357c284"),
    ("ana", "mapRandom(project: 1", "72f4a1e9e60ecd61"),
    ("admin", "changeAllTasks(project: 1, change: MAPPED", "92a9df6876c54adf"),
    ("admin", 'revertUser(project: 1, user: "VXNlcjoy"', "f38f6d9f26640137"),
    ("admin", f'sendMessage(project: 1, subject: "Clouds", body: {TEXT}, to: ["VXNlcjoy"]', "48c5abb600c126e3"),
    ("admin", 'sendMessage(project: 1, subject: "All", body: "Hello", toRoles: [MAPPER, MANAGER]', "45da29318b36747b"),
    ("ana", 'replyToMessage(message: "TWVzc2FnZTox", body: "Seen"', "c58af0ce5f9aeb38"),
    ("admin", 'createForum(project: 1, title: "Imagery"', None),
    ("admin", 'createTopic(forum: "Rm9ydW06MQ", title: "Clouds"', None),
    ("ana", f'createPost(topic: "VG9waWM6MQ", body: {TEXT}', "dbfee5d27a20c040"),
    ("ana", 'createPost(topic: "VG9waWM6MQ", body: "Again", replyTo: "UG9zdDox"', "d16780bf9318443e"),
]

PROJECT = "project(number: 1)"
TASK = f"{PROJECT}/task(number: 1)"
CURSOR_KINDS = {
    "projects": "listprojects",
    'users(search: "a")': "searchusers",
    "locations": "listlocations",
    "jobs/work": "listwork",
    "jobs/modules/runs": "listruns",
    "viewer/tokens": "listtokens",
    "viewer/history": "listuserhistory",
    "viewer/user/history": "listuserhistory",
    "viewer/projects": "listownprojects",
    "viewer/sentBack": "listsentback",
    "viewer/triggers": "listusertriggers",
    "viewer/messages": "listmessages",
    "viewer/notifications": "listnotifications",
    "viewer/statistics/byProject": "listowncontributions",
    "viewer/synoptic/rows/messages": "listprojectmessages",
    "viewer/synoptic/rows/forums": "listforums",
    f"{PROJECT}/tasks": "listtasks",
    f"{PROJECT}/history": "listprojecthistory",
    f"{PROJECT}/members": "listmembers",
    f"{PROJECT}/blockedUsers": "listblocked",
    f"{PROJECT}/joinRequests": "listjoinrequests",
    f"{PROJECT}/hardestTasks": "listhardesttasks",
    f"{PROJECT}/contributors": "listcontributors",
    f"{PROJECT}/progressByDay": "listdays",
    f"{PROJECT}/flags": "listprojectflags",
    f"{PROJECT}/locations": "listprojectlocations",
    f"{PROJECT}/triggers": "listprojecttriggers",
    f"{PROJECT}/pendingPosts": "listpendingposts",
    f"{PROJECT}/forums": "listforums",
    f"{PROJECT}/forums/nodes/topics": "listtopics",
    f"{PROJECT}/forums/nodes/topics/nodes/posts": "listposts",
    f"{TASK}/history": "listtaskhistory",
    f"{TASK}/flags": "listtaskflags",
    f"{TASK}/locations": "listtasklocations",
}
ID_KINDS = {
    "viewer/user": "User",
    "viewer/tokens/nodes": "Token",
    "viewer/folders": "Folder",
    "viewer/messages/nodes": "Message",
    "viewer/notifications/nodes": "Notification",
    "locations/nodes": "Location",
    "jobs/work/nodes": "Work",
    PROJECT: "Project",
    TASK: "Task",
    f"{TASK}/history/nodes": "Action",
    f"{PROJECT}/joinRequests/nodes": "JoinRequest",
    f"{PROJECT}/triggers/nodes": "Trigger",
    f"{PROJECT}/forums/nodes": "Forum",
    f"{PROJECT}/forums/nodes/topics/nodes": "Topic",
    f"{PROJECT}/pendingPosts/nodes": "Post",
}


async def test_fingerprints(site):
    clients = {name: await site.client(name) for name in ("admin", "ana")}
    for index, (who, call, fingerprint) in enumerate(CALLS):
        await clients[who].do(f'{call}, key: "{index}")' if fingerprint else f"{call})")
        stored = text("SELECT encode(fingerprint, 'hex') FROM retry_keys WHERE key = :key")
        found = await site.database.value(stored, key=str(index))
        assert (found and found[:16]) == fingerprint, call


async def test_the_kinds_of_cursors_and_ids(site):
    admin = (await set_scene(site)).clients["admin"]
    assert {path: await kinds_at(admin, f"{path}/edges/cursor") for path in CURSOR_KINDS} == {
        path: {kind} for path, kind in CURSOR_KINDS.items()
    }
    assert {path: await kinds_at(admin, f"{path}/id") for path in ID_KINDS} == {
        path: {kind} for path, kind in ID_KINDS.items()
    }


async def kinds_at(client, path):
    """The word that starts each value at the end of a path of fields."""
    steps = path.split("/")
    values = [await client("{ " + " { ".join(steps) + " }" * len(steps))]
    for step in steps:
        found = [value[step.partition("(")[0]] for value in values]
        values = [each for value in found for each in (value if isinstance(value, list) else [value])]
    return {base64.urlsafe_b64decode(value + "==").decode().partition(":")[0] for value in values}
