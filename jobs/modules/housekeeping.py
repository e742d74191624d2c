"""Forgets retry keys, sessions and sign-in links once nobody can still need them."""

from db.accounts.retries import forget_old_keys
from db.accounts.sign_in import forget_expired
from db.core.engine import Database
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await forget_old_keys(db) + await forget_expired(db)


JOBS = [Module("housekeeping", "1h", run)]
