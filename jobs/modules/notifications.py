"""Runs the triggers that users have saved, and tells their subscribers."""

from db.core.engine import Database
from db.notifications.following import sweep_batches
from db.notifications.triggers.running import run_triggers
from db.notifications.triggers.triggers import SWEEP
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await sweep_batches(db, SWEEP, run_triggers)


JOBS = [Module("notifications", "5s", run)]
