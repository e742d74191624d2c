"""The frame around every change that a manager makes to a project."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import func, select, text, update

from db.access.rights import require_managing
from db.accounts.users import User
from db.core.engine import Database, Transaction
from db.core.locks import hold_project
from db.core.signals import Signal, send_signal
from db.projects.tables import projects

_RELEASE_FORFEITED = text("""
    SELECT write_steps(:project, array_agg(
        ROW(:actor, number, 'RELEASE', resting_state, position, NULL, NULL, NULL, NULL)::step ORDER BY number
    ))
    FROM task_heads h
    WHERE project_id = :project AND holder_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM project_access(h.holder_id) a
        WHERE a.project_id = :project AND may_hold_lock(h.state, status, may_map, may_check)
    )
    HAVING count(*) > 0
""")


@asynccontextmanager
async def changing(db: Database, actor: User, project: int) -> AsyncIterator[Transaction]:
    """A transaction that has the project to itself. Locks whose holders lose the right to them are released."""
    async with db.transaction(patient=True) as transaction:
        await hold_project(transaction, project)
        yield transaction
        await transaction.run(_RELEASE_FORFEITED, project=project, actor=actor.id)
        await transaction.run(select(func.review_mentions(project, None)))
        await transaction.run(update(projects).where(projects.c.id == project).values(revision=projects.c.revision + 1))
        await send_signal(transaction, Signal.PROJECT, project)


@asynccontextmanager
async def managing(
    db: Database, manager: User, project: int, *, even_archived: bool = False
) -> AsyncIterator[Transaction]:
    # Asked before the wait, so that an outsider cannot hold the project up, and again after it.
    await require_managing(db, manager, project)
    async with changing(db, manager, project) as transaction:
        rights = await require_managing(transaction, manager, project)
        if not even_archived:
            rights.require_not_archived(with_advice=True)
        yield transaction
