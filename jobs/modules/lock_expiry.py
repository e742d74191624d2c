"""Appends EXPIRE soon after a lock's deadline, so that watchers see the task come free."""

from db.core.engine import Database
from db.mapping.append import expire_locks
from db.mapping.tasks import get_overdue
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    count = 0
    while overdue := await get_overdue(db):
        expired = await expire_locks(db, overdue)
        if not expired:
            break
        count += expired
    return count


JOBS = [Module("lock_expiry", "2s", run)]
