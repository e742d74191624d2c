"""`#managers`, `#checkers` and `#contributors` in an action's text."""

import pytest

from db.core.markdown import called_groups
from db.notifications.feedback import tell_of_actions
from db.notifications.notifications import list_notifications
from db.projects.members import remove_member
from tests.support.scene import mapped

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def told(scene):
    await tell_of_actions(scene.database)
    found = {
        name: await list_notifications(user.id, scene.project, False).first(scene.database, 50)
        for name, user in scene.users.items()
    }
    return {name: [each.text.split(" ", 2)[2] for each in own] for name, own in found.items() if own}


async def test_a_call_is_a_whole_word_outside_code_and_links():
    calls = ["#managers", "Help, #Managers!", "(#managers).", "**#managers**", "_#managers_", "请#managers看"]
    others = [
        *("#managers-2025", "#managers_x", "#managers2", "#managers.org", "a#managers", "##managers", "# managers"),
        *("`#managers`", "```\n#managers\n```", "[see #managers](https://x.example)", "[see](#managers)"),
        *("https://x.example/?a=#managers", "<https://x.example/#managers>"),
    ]
    assert [words for words in calls + others if called_groups(words) == ["MANAGERS"]] == calls


async def test_anyone_calls_the_managers_and_only_they_call_others(scene):
    await scene.play(mapped(1))
    await scene.play("bob COMMENT 2", text="#managers #checkers #contributors")
    assert await told(scene) == {"boss": ["wrote to the managers on task 2."]}


async def test_each_person_is_told_once_and_an_undo_leaves_the_call(scene):
    await scene.play(f"{mapped(1)}, cy MAP 2, cy FINISH 2, bob MAP 3, bob RELEASE 3, boss CHECK")
    await scene.play("boss GOOD", text="#contributors #checkers #managers")
    call = {"cy": ["wrote to the checkers on task 1."]}
    assert await told(scene) == call | {"ann": ["approved task 1."]}
    await scene.play("boss UNDO")
    assert (await told(scene))["cy"] == call["cy"]


async def test_contributors_are_told_only_while_they_see_the_project(scene):
    await scene.play(f"{mapped(1)}, cy MAP 2, cy FINISH 2")
    await remove_member(scene.database, scene.users["ann"], scene.project, scene.users["ann"].id)
    await scene.configure(private=True)
    await scene.play("boss COMMENT 3", text="#contributors")
    await tell_of_actions(scene.database)
    await scene.configure(private=False)
    await scene.play("boss COMMENT 4", text="#contributors")
    first, second = (f"wrote to the contributors on task {task}." for task in (3, 4))
    assert await told(scene) == {"cy": [second, first], "ann": [second]}


async def test_a_full_width_mention_in_an_action_is_told(scene):
    await scene.play("bob COMMENT", text=f"\uff20[{scene.users['ann'].name}]")
    assert await told(scene) == {"ann": ["mentioned you on task 1."]}
