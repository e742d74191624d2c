"""Fills the summary's missing rows, and repairs any that are wrong."""

from db.admin.verify import all_projects
from db.core.engine import Database
from db.synoptic.counts import mend_project
from jobs.declare import Module
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return sum([await mend_project(db, project) for project in await all_projects(db)])


JOBS = [Module("synoptic_builder", "1d", run)]
