"""Blocking a user from the whole server."""

from sqlalchemy import select

from db.accounts.users import User, change_user, require_admin
from db.core.engine import Database
from db.core.errors import ErrorCode, Refusal
from db.core.signals import Signal, send_signal
from db.core.words import say
from db.mapping.tables import task_heads
from db.projects.manage import changing


async def block_user(db: Database, admin: User, user: int, blocked: bool) -> User:
    """A blocked user sees only what is public and changes nothing. Their locks are released."""
    require_admin(admin)
    if user == admin.id:
        raise Refusal(ErrorCode.INVALID_INPUT, say("cannot_block_self", "You cannot block yourself."), "user")
    async with db.transaction() as transaction:
        changed = await change_user(transaction, user, blocked=blocked)
        await send_signal(transaction, Signal.ACCESS)
    # Afterwards, because a project is locked before a user. The block already keeps them from taking more.
    for project in await db.values(select(task_heads.c.project_id).filter_by(holder_id=user).distinct()):
        async with changing(db, admin, project):
            pass
    return changed
