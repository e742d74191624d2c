import json

import pytest

from db.projects.translations import copy_translations
from tests.support.world import new_project

TEXTS = "{ project(number: %d) { texts%s { name description instructions } } }"


@pytest.fixture
async def admin(site):
    admin = await site.client("admin")
    await new_project(site.database)
    own = 'name: "Flood", description: "Help", instructions: "Trace", taskInstructions: "Task {task}"'
    await admin.do(f"updateProject(project: 1, changes: {{{own}}})")
    for language, texts in {
        "FR": 'name: "Inondation à Búzi", instructions: "*Tracez*", taskInstructions: "*Tâche* {task}"',
        "fr_ca": 'name: "Crue", description: " "',
        "es": 'description: "Ayuda urgente"',
    }.items():
        await admin.do(f'setTranslation(project: 1, language: "{language}", texts: {{{texts}}})')
    return admin


async def texts(client, languages=None, project=1):
    argument = "" if languages is None else f"(languages: {json.dumps(languages)})"
    return list((await client(TEXTS % (project, argument)))["project"]["texts"].values())


async def test_each_text_falls_back_by_itself(site, admin):
    for languages, expected in [
        (["fr-CA"], ["Crue", "Help", "*Tracez*"]),
        (["FR-be", "es"], ["Inondation à Búzi", "Ayuda urgente", "*Tracez*"]),
        (["en-GB", "fr"], ["Flood", "Help", "Trace"]),
        (["de"], ["Flood", "Help", "Trace"]),
    ]:
        assert await texts(site.anonymous, languages) == expected
    task = '{ project(number: 1) { task(number: 2) { instructions instructionsHtml(languages: ["fr-CA"]) } } }'
    assert (await admin(task))["project"]["task"] == {
        "instructions": "Task 2",
        "instructionsHtml": "<p><em>Tâche</em> 2</p>\n",
    }


async def test_the_viewers_language_is_the_default_until_it_is_removed(admin):
    assert await admin.do('setLanguage(language: "FR-ca")', "language") == {"language": "fr-CA"}
    assert await admin("{ viewer { language } }") == {"viewer": {"language": "fr-CA"}}
    assert [(await texts(admin, languages))[0] for languages in (None, [])] == ["Crue", "Flood"]
    await admin.do("setLanguage(language: null)")
    assert (await texts(admin))[0] == "Flood"


async def test_subscribers_get_frames_in_their_own_language(site, admin):
    ann = await site.client("ann")
    await ann.do('setLanguage(language: "fr")')
    query = "subscription { taskChanges(project: 1, after: 0) { actions { task { instructions } } } }"
    async with ann.socket() as french, site.anonymous.socket() as plain:
        for socket in (french, plain):
            await socket.send(type="subscribe", id="1", payload={"query": query})
        await admin.do("mapTask(project: 1, task: 1)")
        for socket, expected in ((french, "*Tâche* 1"), (plain, "Task 1")):
            while not (actions := (await socket.data())["taskChanges"]["actions"]):
                pass
            assert actions == [{"task": {"instructions": expected}}]


async def test_translations_are_listed_searched_and_deleted(admin):
    async def found(search):
        return (await admin(f'{{ projects(search: "{search}") {{ nodes {{ number }} }} }}'))["projects"]["nodes"]

    assert await found("buzi INONDATION") == await found("urgente") == [{"number": 1}]
    shown = "project { language translations { language name } }"
    assert (await admin.do('setTranslation(project: 1, language: "Fr", texts: null)', shown))["project"] == {
        "language": "en",
        "translations": [{"language": "es", "name": None}, {"language": "fr-CA", "name": "Crue"}],
    }
    assert await found("inondation") == []


async def test_bad_translations_are_refused_and_change_nothing(site, admin):
    call = 'setTranslation(project: 1, language: "%s", texts: {name: "%s"})'
    assert await (await site.client("ann")).refusal(call % ("fr", "A")) == "FORBIDDEN"
    for wrong in [("french", "A"), ("xx", "A"), ("", "A"), ("EN", "A"), ("fr", r"A\nB")]:
        assert await admin.refusal(call % wrong) == "INVALID_INPUT"
    assert await admin.refusal('updateProject(project: 1, changes: {language: "english"})') == "INVALID_INPUT"
    assert (await texts(admin, ["fr"]))[0] == "Inondation à Búzi"


async def test_a_copy_gets_the_translations_under_its_own_name(site, admin):
    await new_project(site.database)
    await admin.do('updateProject(project: 2, changes: {name: "Second"})')
    async with site.database.transaction() as transaction:
        await copy_translations(transaction, 1, 2)
    assert await texts(admin, ["fr-CA", "es"], project=2) == ["Second", "Ayuda urgente", "*Tracez*"]
