"""`mapledger organisation` and `mapledger team`: setting up a community without writing GraphQL."""

from collections.abc import Awaitable, Callable
from typing import Annotated

import typer

from db.access.organisations import TeamStatus
from db.access.rights import Role, require_rights
from db.accounts.users import User, require_named_user
from db.core.engine import Database
from db.organisations import organisations, team_members, teams
from db.organisations.teams import Joining
from server.cli.common import Demo, as_admin, every

commands = typer.Typer(help="Work with organisations.", no_args_is_help=True)
team_commands = typer.Typer(help="Work with an organisation's teams.", no_args_is_help=True)

Slug = Annotated[str, typer.Argument(metavar="ORGANISATION", help="Its slug.")]
TeamName = Annotated[str, typer.Argument(metavar="TEAM", help="Its name.")]
UserNames = Annotated[list[str], typer.Argument(metavar="USER...", help="The names under which they sign in.")]
Remove = Annotated[bool, typer.Option("--remove", help="Take them out instead.")]


def _with_team(demo: bool, slug: str, name: str, work: Callable[[Database, User, int], Awaitable[None]]) -> None:
    async def run(db: Database, admin: User) -> None:
        organisation = await organisations.require_organisation(db, slug)
        await work(db, admin, (await teams.require_named_team(db, admin.id, organisation.id, name)).id)

    as_admin(demo, run)


async def _users(db: Database, names: list[str]) -> list[int]:
    """All are looked up first, so that a mistyped name changes nothing."""
    return [(await require_named_user(db, name)).id for name in names]


@commands.command("create")
def create_organisation(
    name: str,
    slug: Annotated[str | None, typer.Option(help="By default it is made from the name.")] = None,
    url: Annotated[str, typer.Option(help="Its own website.")] = "",
    demo: Demo = False,
) -> None:
    """Create an organisation, and print its slug."""

    async def work(db: Database, admin: User) -> None:
        print((await organisations.create_organisation(db, admin, name, slug, url=url)).slug)

    as_admin(demo, work)


@commands.command("list")
def list_organisations(demo: Demo = False) -> None:
    """Print each organisation's slug and name."""

    async def work(db: Database, _: User) -> None:
        async for organisation in every(db, organisations.list_organisations()):
            print(organisation.slug, organisation.name, sep="\t")

    as_admin(demo, work)


@commands.command("manager")
def set_managers(slug: Slug, users: UserNames, remove: Remove = False, demo: Demo = False) -> None:
    """Let users manage all of an organisation's projects and teams."""

    async def work(db: Database, admin: User) -> None:
        organisation = await organisations.require_organisation(db, slug)
        for user in await _users(db, users):
            await organisations.set_manager(db, admin, organisation.id, user, not remove)

    as_admin(demo, work)


@team_commands.command("create")
def create_team(
    slug: Slug,
    name: TeamName,
    joining: Annotated[Joining, typer.Option(case_sensitive=False, help="How people get in.")] = Joining.BY_REQUEST,
    private: Annotated[bool, typer.Option("--private", help="Hide it from outsiders.")] = False,
    demo: Demo = False,
) -> None:
    """Create a team."""

    async def work(db: Database, admin: User) -> None:
        organisation = await organisations.require_organisation(db, slug)
        await teams.create_team(db, admin, organisation.id, name, joining=joining, private=private)

    as_admin(demo, work)


@team_commands.command("list")
def list_teams(slug: Slug, demo: Demo = False) -> None:
    """Print each team's name, and how people get in."""

    async def work(db: Database, admin: User) -> None:
        organisation = await organisations.require_organisation(db, slug)
        async for team in every(db, teams.list_teams(admin.id, None, True), organisation.id):
            print(team.name, team.joining.lower(), "private" if team.private else "public", sep="\t")

    as_admin(demo, work)


@team_commands.command("members")
def list_members(slug: Slug, name: TeamName, demo: Demo = False) -> None:
    """Print a team's members."""

    async def work(db: Database, admin: User, team: int) -> None:
        async for member in every(db, team_members.list_team_members(admin.id, TeamStatus.MEMBER, None), team):
            print(member.user.name, "manager" if member.manager else "member", sep="\t")

    _with_team(demo, slug, name, work)


@team_commands.command("add")
def add_members(
    slug: Slug,
    name: TeamName,
    users: UserNames,
    manager: Annotated[bool, typer.Option("--manager", help="They also manage the team.")] = False,
    demo: Demo = False,
) -> None:
    """Add users to a team."""

    async def work(db: Database, admin: User, team: int) -> None:
        for user in await _users(db, users):
            await team_members.add_team_member(db, admin, team, user, manager)

    _with_team(demo, slug, name, work)


@team_commands.command("remove")
def remove_members(slug: Slug, name: TeamName, users: UserNames, demo: Demo = False) -> None:
    """Take users out of a team."""

    async def work(db: Database, admin: User, team: int) -> None:
        for user in await _users(db, users):
            await team_members.remove_team_member(db, admin, team, user)

    _with_team(demo, slug, name, work)


@team_commands.command("role")
def set_role(
    slug: Slug,
    name: TeamName,
    projects: Annotated[list[int], typer.Argument(metavar="PROJECT...", min=1, max=2**31 - 1, help="Their numbers.")],
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="What every member becomes.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the team off the projects.")] = False,
    demo: Demo = False,
) -> None:
    """Give a team a role in projects."""
    if remove == (role is not None):
        raise typer.BadParameter("Give either --role or --remove.")

    async def work(db: Database, admin: User, team: int) -> None:
        for project in projects:
            await require_rights(db, admin.id, project)
        for project in projects:
            await teams.set_team_role(db, admin, project, team, role)

    _with_team(demo, slug, name, work)
