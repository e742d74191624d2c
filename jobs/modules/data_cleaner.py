"""Flags work that looks implausible. It never rejects any. The rules are in db/flags/rules.py."""

from db.core.engine import Database
from db.reports.flags.raising import SWEEP, raise_flags
from db.work.sweeps import sweep
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await sweep(db, SWEEP, raise_flags)


JOBS = [Module("data_cleaner", "10s", run)]
