"""Nobody is left with word of a verdict or a flag that no longer stands."""

import pytest

from db.admin.verify import verify_project
from db.notifications.notifications import list_notifications
from db.synoptic.summary import get_summaries
from db.synoptic.view import SynopticSettings, View
from tests.support.scene import mapped
from tests.support.world import run_jobs

pytestmark = pytest.mark.asyncio(loop_scope="module")

TELL = "notify_verifications_and_comments"


async def inbox(scene, *modules):
    await run_jobs(scene.database, *modules, TELL)
    ann = scene.users["ann"].id
    found = await list_notifications(ann, scene.project, False).first(scene.database, 50)
    (row,) = (await get_summaries(scene.database, [ann]))[ann]
    assert (row.new_notifications, await verify_project(scene.database, scene.project)) == (len(found), [])
    return [(each.text.split(" ", 2)[2], each.task % 2**32) for each in found]


@pytest.mark.parametrize("told_first", [True, False])
@pytest.mark.parametrize("taking_back", ["bob UNDO", "boss REVERT bob"])
async def test_a_verdict_that_is_taken_back_is_withdrawn(scene, told_first, taking_back):
    await scene.play(f"{mapped(1)}, bob CHECK, bob BAD")
    if told_first:
        assert await inbox(scene) == [("sent back task 1.", 1)]
    await scene.play(taking_back)
    assert await inbox(scene) == []


async def test_a_batch_opens_the_task_that_was_sent_back_and_follows_each_undo(scene):
    await scene.play(f"{mapped(1, 2, 3)}, bob CHECK 1 2 3, bob MARK +1 -2 +3")
    assert await inbox(scene) == [("approved tasks 1 and 3, and sent back task 2.", 2)]
    await scene.play("cy UNDO 2, cy UNDO 1")
    assert await inbox(scene) == [("approved task 3.", 3)]
    await scene.play("cy UNDO 3")
    assert await inbox(scene) == []
    await scene.play("boss REVERT cy")
    assert await inbox(scene) == [("approved tasks 1 and 3, and sent back task 2.", 2)]


async def test_a_mention_outlasts_its_verdict_because_the_text_does(scene):
    await scene.play(f"{mapped(1)}, bob CHECK")
    await scene.play("bob BAD", text=f"@[{scene.users['ann'].name}] look")
    assert await inbox(scene) == [("sent back task 1, and mentioned you.", 1)]
    await scene.play("bob UNDO")
    assert await inbox(scene) == [("mentioned you on task 1.", 1)]


@pytest.mark.parametrize("told_first", [True, False])
async def test_the_flag_of_an_undone_finish_is_withdrawn(scene, told_first):
    await scene.play(mapped(1))
    if told_first:
        assert len(await inbox(scene, "data_cleaner")) == 1
    await scene.play("ann UNDO")
    assert await inbox(scene, "data_cleaner") == []


async def test_a_verdict_after_a_reset_is_not_told_to_the_mapper_before_it(scene):
    await scene.play(f"{mapped(1)}, boss ALL RESET, boss ALL MAPPED, bob CHECK, bob BAD")
    assert await inbox(scene) == []


async def test_the_summary_shows_a_project_whose_only_news_is_a_notification(scene):
    await scene.configure(messages_enabled=False, forums_enabled=False)
    ann = scene.users["ann"].id
    for history, shown in ((f"{mapped(1)}, bob CHECK", []), ("bob GOOD", [1])):
        await scene.play(history)
        await inbox(scene)
        rows = View(SynopticSettings()).rows((await get_summaries(scene.database, [ann]))[ann])
        assert [row.new_notifications for row in rows] == shown
