"""Who runs a scheduled module, and the record of its runs."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from db.core.engine import Database, Runner
from db.core.paging import Listing, cursor_kind
from db.work.tables import module_runs, module_slots

KEPT_RUNS = 200
"""Per module, of its good runs and of its failed ones each."""


@dataclass(frozen=True, slots=True)
class Slot:
    served_at: datetime
    running: bool
    abandoned: bool
    """Its last run's process died."""


@dataclass(frozen=True, slots=True)
class ModuleRun:
    module: str
    started_at: datetime
    seconds: float
    count: int
    error: str | None


async def read_slot(db: Runner, module: str, now: datetime) -> Slot:
    """A module that is seen for the first time has missed nothing."""
    query = select(module_slots.c.served_at, module_slots.c.lease_until < func.now()).filter_by(module=module)
    while (row := await db.row(query)) is None:
        await db.run(insert(module_slots).values(module=module, served_at=now).on_conflict_do_nothing())
    return Slot(row[0], running=row[1] is False, abandoned=row[1] is True)


async def claim_slot(db: Runner, module: str, claim: UUID, lease: timedelta, seen: Slot, served_at: datetime) -> bool:
    """False while another run holds the module, or if one has been claimed since `seen` was read."""
    abandoned = module_slots.c.lease_until < func.now()
    return bool(
        await db.run(
            update(module_slots)
            .filter_by(module=module, served_at=seen.served_at)
            .where(abandoned if seen.abandoned else module_slots.c.claim.is_(None))
            .values(claim=claim, lease_until=func.now() + lease, served_at=served_at)
        )
    )


async def renew_slot(db: Runner, module: str, claim: UUID, lease: timedelta) -> None:
    await db.run(update(module_slots).filter_by(module=module, claim=claim).values(lease_until=func.now() + lease))


async def record_run(db: Database, claim: UUID, run: ModuleRun) -> None:
    """Frees the module, and prunes its old records."""
    alike = (module_runs.c.module == run.module, module_runs.c.error.is_(None) == (run.error is None))
    oldest_kept = (
        select(module_runs.c.id).where(*alike).order_by(module_runs.c.id.desc()).offset(KEPT_RUNS - 2).limit(1)
    )
    freed = update(module_slots).filter_by(module=run.module, claim=claim).values(claim=None, lease_until=None)
    pruned = delete(module_runs).where(*alike, module_runs.c.id < oldest_kept.scalar_subquery())
    await db.run(insert(module_runs).values(asdict(run)).add_cte(freed.cte("freed"), pruned.cte("pruned")))


@cursor_kind("listruns")
def list_runs(module: str, failed_only: bool = False) -> Listing[ModuleRun]:
    """Newest first."""
    query = select(*list(module_runs.c)[1:]).where(module_runs.c.module == module)
    if failed_only:
        query = query.where(module_runs.c.error.is_not(None))
    return Listing(query, [module_runs.c.id], lambda row: ModuleRun(*row[:5]), descending=True)
