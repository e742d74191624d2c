"""Tells mappers of verdicts, comments and flags, and anyone of a mention in an action's text or a post."""

from db.core.engine import Database
from db.notifications.feedback import tell_of_actions, tell_of_flags
from db.notifications.mentions import tell_of_posts
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    """One part's failure stops no other."""
    count, failures = 0, []
    for tell in (tell_of_actions, tell_of_flags, tell_of_posts):
        try:
            count += await tell(db)
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return count


JOBS = [Module("notify_verifications_and_comments", "5s", run)]
