"""Counts approved work, and gives every user the level that they have earned."""

from db.core.engine import Database
from db.moderation.levels import award_levels
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, settings: JobSettings) -> int:
    return await award_levels(db, settings.levels)


JOBS = [Module("levels", "30s", run)]
