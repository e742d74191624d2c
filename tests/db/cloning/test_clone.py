import asyncio
import json
from dataclasses import asdict
from datetime import UTC, datetime

import pytest
from sqlalchemy import text

from db import ensure_user, map_random
from db.access.rights import Role, get_rights
from db.cloning.clone import clone_project
from db.geometry.formats.reading import read_area
from db.licences.licences import create_licence
from db.organisations.organisations import create_organisation, set_manager
from db.organisations.team_members import add_team_member
from db.organisations.teams import create_team
from db.projects.campaigns.campaigns import create_campaign, list_project_campaigns
from db.projects.edit import update_project
from db.projects.projects import get_projects
from db.projects.settings import ProjectSettings
from db.projects.translations import Texts, get_translations, set_translation
from db.reports.flags.rules import FlagRule
from db.reports.flags.settings import get_rule_settings, set_flag_rule
from tests.support.servers import mapledger
from tests.support.world import grid_area, new_project, new_users, refused


async def test_a_clone_has_the_settings_and_is_no_more_open(database):
    db, admin = database, await ensure_user(database, "admin", admin=True)
    boss, lead, ann, barred, outsider = await new_users(db, 5)
    organisation = (await create_organisation(db, admin, "Aid")).id
    await set_manager(db, admin, organisation, boss.id)
    crew, leads = [await create_team(db, admin, organisation, name, private=True) for name in ("Crew", "Leads")]
    for team, user in (crew, ann), (crew, barred), (leads, lead):
        await add_team_member(db, admin, team, user.id)
    campaign = await create_campaign(db, admin, "Flood")
    settings = {
        "organisation_id": organisation,
        "private": True,
        "restrict_checking": True,
        "priority": "URGENT",
        "instructions": "Roads",
        "changeset_comment": "#hotosm-project-17 Roads #flood",
        "due_at": datetime(2999, 1, 1, tzinfo=UTC),
    }
    teams = {crew: Role.CHECKER, leads: Role.MANAGER}
    source = await new_project(db, settings=settings, teams=teams, campaigns=[campaign.id])
    await db.run(text("INSERT INTO project_blocks VALUES (:project, :user)"), project=source, user=barred.id)
    await set_flag_rule(db, admin, source, FlagRule.FAST_FINISH, threshold=5)
    await map_random(db, ann, source)
    await set_flag_rule(db, admin, source, FlagRule.FAST_FINISH, threshold=7)
    licence = await create_licence(db, admin, "Terms", "Trace only.")
    await update_project(db, admin, source, {"licence_id": licence.id, "map_level": "ADVANCED", "language": "pt"})
    await set_translation(db, admin, source, "fr", Texts(name="Crue", instructions="Routes"))
    area = await read_area(grid_area(2))

    for user, code in (outsider, "NOT_FOUND"), (ann, "FORBIDDEN"), (lead, "FORBIDDEN"):
        with refused(code):
            await clone_project(db, user, source, "Next", area)
    clone, twin = await asyncio.gather(*(clone_project(db, boss, source, "Next", area, key="k") for _ in range(2)))
    assert clone == twin
    with refused("KEY_REUSED"):
        await clone_project(db, boss, source, "Another", area, key="k")

    old, new = asdict((await get_projects(db, [source]))[source]), asdict(clone)
    changed = {name: new[name] for name in ProjectSettings.__annotations__ if new[name] != old[name]}
    assert changed == {"name": "Next", "status": "DRAFT", "changeset_comment": "Roads #flood"}
    assert await get_translations(db, ["fr"], [clone.id]) == {clone.id: {"fr": Texts(instructions="Routes")}}
    assert await list_project_campaigns().first(db, 5, clone.id) == [campaign]
    assert (await get_rule_settings(db, [clone.id]))[clone.id][FlagRule.FAST_FINISH].threshold == 7

    await update_project(db, admin, source, {"instructions": "Changed since"})
    assert await clone_project(db, boss, source, "Next", area, key="k") == clone
    await update_project(db, lead, clone.id, {"status": "PUBLISHED"})
    assert (await get_rights(db, ann.id, [clone.id]))[clone.id].role is Role.CHECKER
    assert [await get_rights(db, user.id, [clone.id]) for user in (barred, outsider)] == [{}, {}]


@pytest.mark.slow
async def test_the_commands_gather_and_clone(database, tmp_path):
    await new_project(database)
    (path := tmp_path / "area.geojson").write_text(json.dumps(grid_area(2)))
    for command, printed in [
        (["campaign", "create", "Flood"], "flood\n"),
        (["campaign", "project", "flood", 1], ""),
        (["project", "clone", 1, path, "--name", "Next"], "2\n"),
    ]:
        done = await asyncio.to_thread(mapledger, *command, database_url=database.url)
        assert (done.returncode, done.stdout) == (0, printed), done.stderr
    assert [each.slug for each in await list_project_campaigns().first(database, 5, 2)] == ["flood"]
