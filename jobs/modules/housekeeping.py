"""Forgets retry keys, sessions, sign-in links and notifications once nobody can still need them."""

from db.accounts.retries import forget_old_keys
from db.accounts.sign_in import forget_expired
from db.core.engine import Database
from db.notifications.pruning import prune_notifications
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await forget_old_keys(db) + await forget_expired(db) + await prune_notifications(db)


JOBS = [Module("housekeeping", "1h", run)]
