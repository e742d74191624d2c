"""How a user wants their projects shown."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert

from db.access.rights import visible_to
from db.accounts.users import User
from db.core.engine import Database, Transaction
from db.core.errors import ErrorCode, Refusal
from db.core.paging import Listing, cursor_kind
from db.core.signals import Signal, send_signal
from db.core.words import say
from db.projects.projects import Project, list_projects
from db.projects.tables import members
from db.projects.tables import projects as project_table
from db.synoptic.tables import project_preferences as preferences


@cursor_kind("listownprojects")
def list_own_projects(user: int, include_hidden: bool) -> Listing[Project]:
    listing, own = list_projects(user), select(members.c.project_id).filter_by(user_id=user)
    query = listing.query.where(project_table.c.id.in_(own))
    if not include_hidden:
        hidden = select(preferences.c.project_id).filter_by(user_id=user, hidden_altogether=True)
        query = query.where(project_table.c.id.not_in(hidden))
    return replace(listing, query=query)


async def hide_project(db: Database, user: User, project: int, *, hidden: bool, altogether: bool) -> None:
    change = {"hidden_altogether" if altogether else "hidden_in_summary": hidden}
    async with db.transaction() as transaction:
        await _require_own(transaction, user, [project])
        statement = insert(preferences).values(user_id=user.id, project_id=project, **change)
        await transaction.run(statement.on_conflict_do_update(constraint=preferences.primary_key, set_=change))
        await send_signal(transaction, Signal.USER, user.id)


async def order_projects(db: Database, user: User, projects: Sequence[int]) -> None:
    """These come first, in this order. It replaces the order before."""
    if len(set(projects)) < len(projects):
        raise Refusal(ErrorCode.INVALID_INPUT, say("project_named_twice", "A project is named twice."), "projects")
    async with db.transaction() as transaction:
        await _require_own(transaction, user, projects)
        await transaction.run(update(preferences).filter_by(user_id=user.id).values(place=None))
        if projects:
            rows = [{"user_id": user.id, "project_id": project, "place": n} for n, project in enumerate(projects)]
            statement = insert(preferences).values(rows)
            await transaction.run(
                statement.on_conflict_do_update(
                    constraint=preferences.primary_key, set_={"place": statement.excluded.place}
                )
            )
        await send_signal(transaction, Signal.USER, user.id)


async def _require_own(transaction: Transaction, user: User, projects: Sequence[int]) -> None:
    """Also keeps the memberships, and the user's other changes of preference, waiting."""
    own = select(members.c.project_id).filter_by(user_id=user.id).where(visible_to(user.id, members.c.project_id))
    held = await transaction.values(own.order_by(members.c.project_id).with_for_update(key_share=True, of=members))
    if not set(projects) <= set(held):
        cause = say("not_member_of_project", "You are a member of no such project.")
        raise Refusal(ErrorCode.NOT_FOUND, cause, "project")
