"""Keeps the flat reporting tables behind the log. See docs/reports.md."""

from collections.abc import Sequence

from db.core.engine import Database, Transaction
from db.reports.building import Entity, build_reports, update_reports
from db.work.queue import Work
from jobs.declare import Module, QueueTask
from jobs.settings import JobSettings


async def run(db: Database, _: JobSettings) -> int:
    return await build_reports(db)


async def update(transaction: Transaction, batch: Sequence[Work]) -> None:
    # Of several rows for one record, the last holds.
    removed = {(Entity(work.entity or ""), work.record_id or 0): _asks_for_removal(work.params) for work in batch}
    await update_reports(transaction, removed)


def _asks_for_removal(params: object) -> bool:
    match params:
        case {"deleted": bool(deleted)}:
            return deleted
    if params in (None, {}):
        return False
    raise ValueError('The params must be null to refresh the record, or {"deleted": true} to remove it.')


JOBS = [
    Module("cache_builder", "30s", run),
    QueueTask("task_cache_builder_update", update, list(Entity), check_params=_asks_for_removal),
]
