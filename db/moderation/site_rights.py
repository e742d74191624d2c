"""Changing what a user may do on the whole server."""

from sqlalchemy import select

from db.accounts.users import User, change_user, require_admin
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.signals import Signal, send_signal
from db.core.words import say
from db.mapping.tables import task_heads
from db.notifications.tables import notifications
from db.projects.manage import changing


async def block_user(db: Database, admin: User, user: int, blocked: bool) -> User:
    """A blocked user sees only what is public and changes nothing. Their locks are released."""
    require_admin(admin)
    if user == admin.id:
        raise Refusal(ErrorCode.INVALID_INPUT, say("cannot_block_self", "You cannot block yourself."), "user")
    async with db.transaction() as transaction:
        changed = await change_user(transaction, user, blocked=blocked)
        await send_signal(transaction, Signal.ACCESS)
    await apply_lost_rights(db, admin, user)
    return changed


async def appoint_admin(db: Database, admin: User, user: int, is_admin: bool) -> User:
    require_admin(admin)
    if user == admin.id:
        cause = say("needs_another_admin", "Only another admin can change this for you.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "user")
    async with db.transaction() as transaction:
        await send_signal(transaction, Signal.ACCESS)
        changed = await change_user(transaction, user, is_admin=is_admin)
    await apply_lost_rights(db, admin, user)
    return changed


async def apply_lost_rights(db: Database, actor: User | None, user: int) -> None:
    """Ends the locks that the user may no longer hold, and withdraws mentions in posts that they may no longer see.

    It follows the change's commit, because a project is locked before a user. The change keeps them from taking more.
    """
    locked = select(task_heads.c.project_id).filter_by(holder_id=user)
    named = select(notifications.c.project_id).filter_by(user_id=user).where(notifications.c.post_id.is_not(None))
    for project in await db.values(locked.union(named)):
        async with changing(db, actor, project, user=user):
            pass
