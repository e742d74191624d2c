"""How far a project is."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from db.core.engine import AnyRow, Runner, among
from db.core.prepared import Query, prepared
from db.mapping.tables import project_totals


@dataclass(frozen=True, slots=True)
class Progress:
    """A locked task counts as its state before the lock."""

    to_map: int
    to_check: int
    done: int
    unmappable: int

    @property
    def total(self) -> int:
        return self.to_map + self.to_check + self.done + self.unmappable

    @property
    def mappable(self) -> int:
        return self.total - self.unmappable

    @property
    def mapped(self) -> int:
        return self.to_check + self.done

    @property
    def percent_mapped(self) -> float:
        return percent(self.mapped, self.mappable)

    @property
    def percent_done(self) -> float:
        return percent(self.done, self.mappable)


def percent(counted: int, mappable: int) -> float:
    return 100 * counted / mappable if counted else 0.0


def progress_from(row: AnyRow) -> Progress:
    return Progress(row.to_map, row.to_check, row.done, row.unmappable)


@prepared
def _totals(projects: Sequence[int]) -> Query:
    return select(project_totals).where(among(project_totals.c.project_id, projects))


async def get_progress(db: Runner, projects: Sequence[int]) -> dict[int, Progress]:
    rows = await db.rows(_totals(projects))
    return {row.project_id: progress_from(row) for row in rows}
