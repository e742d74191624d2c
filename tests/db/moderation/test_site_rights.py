"""Demoting and anonymising take effect at once, also against writes that are under way."""

import asyncio

import pytest
from sqlalchemy import func, select, text

import db
from db.access.rights import Role
from db.accounts.tokens import create_token
from db.admin.verify import verify
from db.core.engine import metadata
from db.core.locks import Lock, hold
from db.moderation.erasing import OWN_ROWS, anonymise_user
from db.moderation.site_rights import appoint_admin
from db.notifications.mail.frequencies import set_frequency
from db.organisations.organisations import create_organisation
from db.organisations.team_members import add_team_member
from db.organisations.teams import create_team, set_team_role
from db.projects.joining import request_to_join
from db.reports.statistics import set_public_statistics
from db.talk.messages.folders import save_folder
from tests.support.servers import eventually
from tests.support.world import new_project, refused

_WAITING = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")


async def until_someone_waits(database):
    await eventually(lambda: database.value(_WAITING))


async def admins(database):
    return [await db.ensure_user(database, name, admin=True) for name in ("admin", "deputy")]


@pytest.mark.parametrize(("private", "state"), [(True, "TO_MAP"), (False, "LOCKED_FOR_MAPPING")])
async def test_a_demoted_admin_keeps_only_what_anyone_may_have(database, private, state):
    project = await new_project(database, private=private)
    admin, deputy = await admins(database)
    await db.map_task(database, deputy, project, 1)
    await appoint_admin(database, admin, deputy.id, False)
    assert (await db.all_tasks_states(database, admin, project)).by_number()[1] == state
    if private:
        with refused("NOT_FOUND"):
            await db.all_tasks_states(database, deputy, project)


async def test_what_was_decided_for_an_admin_is_not_appended_after_their_demotion(database):
    project = await new_project(database, private=True)
    admin, deputy = await admins(database)
    async with database.transaction() as gate:
        await hold(gate, Lock.LOG_END, project)
        locking = asyncio.create_task(db.map_task(database, deputy, project, 1))
        await until_someone_waits(database)
        await appoint_admin(database, admin, deputy.id, False)
    with refused("NOT_FOUND"):
        await locking


async def test_a_lock_ends_with_its_anonymised_holder(database):
    project, ann = await new_project(database), await db.ensure_user(database, "ann")
    await db.map_task(database, ann, project, 1)
    await anonymise_user(database, ann, ann.id)
    assert (await db.all_tasks_states(database, None, project)).packed == "0000"
    assert await verify(database) == []


WRITES = {
    "tokens": lambda database, user: create_token(database, user, "Late"),
    "folders": lambda database, user: save_folder(database, user, "Late"),
    "mail_frequencies": lambda database, user: set_frequency(database, user, None, "DAILY"),
    "statistics_opt_outs": lambda database, user: set_public_statistics(database, user, False),
    "join_requests": lambda database, user: request_to_join(database, user, 1, Role.CHECKER, "Me"),
}


@pytest.mark.parametrize("table", WRITES)
async def test_a_write_that_races_with_anonymising_leaves_nothing(database, table):
    await new_project(database)
    ann = await db.ensure_user(database, "ann")
    async with database.transaction() as gate:
        # Anonymising stops here, with the user's row changed and not yet committed.
        await gate.run(text("LOCK mail_addresses"))
        erasing = asyncio.create_task(anonymise_user(database, ann, ann.id))
        await until_someone_waits(database)
        writing = asyncio.create_task(WRITES[table](database, ann))

        async def both_wait():
            return await database.value(_WAITING) == 2

        await eventually(both_wait)
    await erasing
    with refused("FORBIDDEN"):
        await writing
    assert await database.value(select(func.count()).select_from(metadata.tables[table])) == 0


async def test_a_team_gets_its_role_while_a_member_is_being_anonymised(database):
    project, (admin, _) = await new_project(database), await admins(database)
    ann = await db.ensure_user(database, "ann")
    team = await create_team(database, admin, (await create_organisation(database, admin, "Relief")).id, "Checkers")
    await add_team_member(database, admin, team, ann.id)
    async with database.transaction() as gate:
        await gate.run(text("LOCK mail_addresses"))
        erasing = asyncio.create_task(anonymise_user(database, ann, ann.id))
        await until_someone_waits(database)
        giving = asyncio.create_task(set_team_role(database, admin, project, team, Role.CHECKER))

        async def both_wait():
            return await database.value(_WAITING) == 2

        await eventually(both_wait)
    await asyncio.gather(erasing, giving)
    assert await database.values(text("SELECT role FROM team_roles")) == ["CHECKER"]
    assert await verify(database) == []


async def test_every_table_that_is_erased_is_guarded(database):
    guarded = await database.values(text("SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'not_erased'"))
    mail = {"mail_addresses", "mail_frequencies", "mail_unsubscribe_keys", "mail_requests", "message_copies"}
    assert set(guarded) == {column.table.name for column in OWN_ROWS} | mail
