"""Rights are compared with a plain model while teams change, and while mappers work."""

import asyncio
import random
from collections import Counter
from contextlib import suppress

import pytest
from sqlalchemy import text

import db
from db.access.rights import Role, get_rights
from db.admin.verify import repair_project, verify
from db.organisations import organisations, team_members, teams
from db.organisations.teams import Joining
from db.projects.edit import update_project
from db.projects.members import add_member, block_from_project, list_members, remove_member
from tests.support.world import new_project, new_users

RANK = [None, *Role]


class Model:
    def __init__(self):
        self.own, self.team_roles, self.status, self.owner, self.joining, self.team_owner = {}, {}, {}, {}, {}, {}
        self.managers, self.blocked = set(), set()

    def owns(self, user, project):
        return (self.owner.get(project), user) in self.managers

    def role(self, user, project):
        if (project, user) in self.blocked:
            return None
        roles = [self.own.get((project, user)), Role.MANAGER if self.owns(user, project) else None]
        roles += [
            role
            for (where, team), role in self.team_roles.items()
            if where == project and self.status.get((team, user)) == "MEMBER"
        ]
        return max(roles, key=RANK.index)

    def drop_team(self, team):
        del self.joining[team], self.team_owner[team]
        self.team_roles = {key: role for key, role in self.team_roles.items() if key[1] != team}


class Changes:
    """Each makes one change in the database and in the model, or is refused and changes neither."""

    def __init__(self, database, admin, users, projects, chance):
        self.db, self.admin, self.users, self.projects, self.chance = database, admin, users, projects, chance
        self.model, self.organisations, self.made = Model(), [], 0

    async def step(self):
        chance, model = self.chance, self.model
        while len(self.organisations) < 2:
            self.made += 1
            self.organisations.append(
                (await organisations.create_organisation(self.db, self.admin, "O", f"o{self.made}")).id
            )
        while len(model.joining) < 3:
            self.made += 1
            owner, joining = chance.choice(self.organisations), chance.choice(list(Joining))
            team = await teams.create_team(self.db, self.admin, owner, f"T{self.made}", joining=joining)
            model.joining[team], model.team_owner[team] = joining, (owner, f"T{self.made}")
        self.user, self.project = chance.choice(self.users), chance.choice(self.projects)
        self.team, self.organisation = chance.choice(list(model.joining)), chance.choice(self.organisations)
        (name,) = chance.choices(list(WEIGHTS), WEIGHTS.values())
        with suppress(db.Refusal):
            await getattr(self, name)(self.user.id)
            model.blocked = {(project, user) for project, user in model.blocked if not model.owns(user, project)}
            return name

    async def give_team_role(self, _):
        role = self.chance.choice(RANK)
        await teams.set_team_role(self.db, self.admin, self.project, self.team, role)
        self.model.team_roles[self.project, self.team] = role

    async def add(self, user):
        await team_members.add_team_member(self.db, self.admin, self.team, user)
        self.model.status[self.team, user] = "MEMBER"

    async def join(self, user):
        await team_members.join_team(self.db, self.user, self.team)
        welcome = self.model.status.get((self.team, user)) in ("MEMBER", "INVITED")
        assert welcome or self.model.joining[self.team] is not Joining.BY_INVITATION
        is_open = self.model.joining[self.team] is Joining.OPEN
        self.model.status[self.team, user] = "MEMBER" if welcome or is_open else "ASKED"

    async def invite(self, user):
        await team_members.invite_to_team(self.db, self.admin, self.team, user)
        willing = self.model.status.get((self.team, user)) in ("MEMBER", "ASKED")
        self.model.status[self.team, user] = "MEMBER" if willing else "INVITED"

    async def leave(self, user):
        await team_members.remove_team_member(self.db, self.user, self.team, user)
        del self.model.status[self.team, user]

    async def appoint(self, user):
        role = self.chance.choice(list(Role))
        await add_member(self.db, self.admin, self.project, user, role)
        self.model.own[self.project, user] = role

    async def dismiss(self, user):
        await remove_member(self.db, self.admin, self.project, user)
        self.model.own.pop((self.project, user), None)

    async def block(self, user):
        await block_from_project(self.db, self.admin, self.project, user, True)
        assert not self.model.owns(user, self.project)
        self.model.blocked.add((self.project, user))
        self.model.own.pop((self.project, user), None)

    async def unblock(self, user):
        await block_from_project(self.db, self.admin, self.project, user, False)
        self.model.blocked.discard((self.project, user))

    async def set_manager(self, user):
        manager = (self.organisation, user) not in self.model.managers and self.chance.random() < 0.4
        await organisations.set_manager(self.db, self.admin, self.organisation, user, manager)
        (self.model.managers.add if manager else self.model.managers.discard)((self.organisation, user))

    async def move(self, _):
        owner = self.chance.choice([None, self.organisation, self.organisation])
        await update_project(self.db, self.admin, self.project, {"organisation_id": owner})
        self.model.owner[self.project] = owner

    async def delete_team(self, _):
        await teams.delete_team(self.db, self.admin, self.team, self.model.team_owner[self.team][1])
        self.model.drop_team(self.team)

    async def delete_organisation(self, _):
        await organisations.delete_organisation(self.db, self.admin, self.organisation, "O")
        self.organisations.remove(self.organisation)
        self.model.managers = {pair for pair in self.model.managers if pair[0] != self.organisation}
        for team, (owner, _) in list(self.model.team_owner.items()):
            if owner == self.organisation:
                self.model.drop_team(team)


WEIGHTS = {"give_team_role": 8, "add": 6, "join": 6, "invite": 3, "leave": 7, "appoint": 2, "dismiss": 6}
WEIGHTS |= {"block": 2, "unblock": 5, "set_manager": 5, "move": 3, "delete_team": 1.5, "delete_organisation": 1.5}
_HOLDERS = text("SELECT holder_id, project_id FROM task_heads WHERE holder_id IS NOT NULL")


async def keep_mapping(database, user, projects, chance, done, stopping):
    while not stopping.is_set():
        project = chance.choice(projects)
        with suppress(db.Refusal):
            for _, held in [row for row in await database.rows(_HOLDERS) if row.holder_id == user.id]:
                task = await database.value(text("SELECT number FROM task_heads WHERE holder_id = :id"), id=user.id)
                await db.release(database, user, held, task or 1)
            await db.map_random(database, user, project)
            done["lock"] += 1
        await asyncio.sleep(0.02)


@pytest.mark.parametrize("seed", [1])
async def test_rights_follow_teams_while_mappers_work(database, seed):
    chance, users = random.Random(seed), await new_users(database, 4)
    projects = [await new_project(database, 8, private=True, settings={"restrict_checking": True}) for _ in range(2)]
    admin, done, stopping = await db.ensure_user(database, "admin"), Counter(), asyncio.Event()
    changes = Changes(database, admin, users, projects, chance)
    mappers = [keep_mapping(database, user, projects, random.Random(user.id), done, stopping) for user in users[:2]]
    working = asyncio.gather(*mappers)
    try:
        for _ in range(130):
            done[await changes.step()] += 1
            expected = {
                (user.id, project): changes.model.role(user.id, project) for user in users for project in projects
            }
            assert all(expected[holder] for holder in map(tuple, await database.rows(_HOLDERS)))
            for user in users:
                rights = await get_rights(database, user.id, projects)
                assert {project: each.role for project, each in rights.items()} == {
                    project: expected[user.id, project] for project in projects if expected[user.id, project]
                }
                assert all(each.may_check == (each.role is not Role.MAPPER) for each in rights.values())
            pages = await list_members.pager(None, None).pages(database, projects, 10, None)
            listed = {(m.user.id, m.project): m.role for page in pages.values() for m in page.items if m.user != admin}
            assert listed == {key: role for key, role in expected.items() if role}
    finally:
        stopping.set()
        await working
    assert {*WEIGHTS, "lock"} <= set(done)
    assert await verify(database) == []


async def test_verify_finds_and_repairs_wrong_given_roles(database):
    project, (ann, bob, cat) = await new_project(database), await new_users(database, 3)
    admin = await db.ensure_user(database, "admin")
    team = await teams.create_team(
        database, admin, (await organisations.create_organisation(database, admin, "O")).id, "T"
    )
    for user in (ann, bob):
        await team_members.add_team_member(database, admin, team, user.id)
    await teams.set_team_role(database, admin, project, team, Role.CHECKER)
    await add_member(database, admin, project, cat.id, Role.MAPPER)
    await database.run(text("DELETE FROM members WHERE user_id = :id"), id=ann.id)
    await database.run(text("UPDATE members SET given_role = 'MANAGER' WHERE user_id <> :id"), id=admin.id)
    assert [(each.table, each.count) for each in await verify(database)] == [("members", 3)]
    await repair_project(database, project)
    assert await verify(database) == []
    roles = [member.role for member in await list_members(None, None).first(database, 10, project)]
    assert roles == [Role.MANAGER, Role.CHECKER, Role.CHECKER, Role.MAPPER]
