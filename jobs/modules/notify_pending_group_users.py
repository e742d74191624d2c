"""Tells managers of requests to join their projects, and users of the answers."""

from db.core.engine import Database
from db.notifications.joining import tell_of_join_requests
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await tell_of_join_requests(db)


JOBS = [Module("notify_pending_group_users", "5s", run)]
