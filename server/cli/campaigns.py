"""`mapledger campaign`: gathering projects under one name."""

from typing import Annotated

import typer

from db.access.rights import require_rights
from db.accounts.users import User
from db.core.engine import Database
from db.projects.campaigns import campaigns
from server.cli.common import Demo, as_admin, every

commands = typer.Typer(help="Work with campaigns.", no_args_is_help=True)


@commands.command("create")
def create_campaign(
    name: str,
    slug: Annotated[str | None, typer.Option(help="By default it is made from the name.")] = None,
    demo: Demo = False,
) -> None:
    """Create a campaign, and print its slug."""

    async def work(db: Database, admin: User) -> None:
        print((await campaigns.create_campaign(db, admin, name, slug)).slug)

    as_admin(demo, work)


@commands.command("list")
def list_campaigns(demo: Demo = False) -> None:
    """Print each campaign's slug and name."""

    async def work(db: Database, _: User) -> None:
        async for campaign in every(db, campaigns.list_campaigns()):
            print(campaign.slug, campaign.name, sep="\t")

    as_admin(demo, work)


@commands.command("project")
def set_projects(
    slug: Annotated[str, typer.Argument(metavar="CAMPAIGN", help="Its slug.")],
    projects: Annotated[list[int], typer.Argument(metavar="PROJECT...", min=1, max=2**31 - 1, help="Their numbers.")],
    remove: Annotated[bool, typer.Option("--remove", help="Take them out instead.")] = False,
    demo: Demo = False,
) -> None:
    """Put projects in a campaign."""

    async def work(db: Database, admin: User) -> None:
        campaign = await campaigns.require_campaign(db, slug)
        for project in projects:
            await require_rights(db, admin.id, project)
        for project in projects:
            await campaigns.set_campaign_project(db, admin, campaign.id, project, not remove)

    as_admin(demo, work)
