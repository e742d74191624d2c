"""How far a project is."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from db.core.engine import Runner, among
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
    def percent_mapped(self) -> float:
        return self._percent(self.to_check + self.done)

    @property
    def percent_done(self) -> float:
        return self._percent(self.done)

    def _percent(self, count: int) -> float:
        return 100 * count / (self.total - self.unmappable) if count else 0.0


async def get_progress(db: Runner, projects: Sequence[int]) -> dict[int, Progress]:
    rows = await db.rows(select(project_totals).where(among(project_totals.c.project_id, projects)))
    return {row.project_id: Progress(row.to_map, row.to_check, row.done, row.unmappable) for row in rows}
