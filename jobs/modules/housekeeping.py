"""Forgets retry keys once nobody can still need them."""

from db.accounts.retries import forget_old_keys
from db.engine import Database
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await forget_old_keys(db)


JOBS = [Module("housekeeping", "1h", run)]
