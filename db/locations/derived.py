"""What the index should hold, as far as its marks say that it has come."""

from db.core.derived import Derived
from db.core.engine import Transaction
from db.locations.index import rebuild_project
from db.locations.tables import task_locations


class _Index(Derived):
    async def rebuild(self, transaction: Transaction, project: int) -> None:
        # The marks may be damaged too.
        await rebuild_project(transaction, project)


_EXPECTED = """
    SELECT found.* FROM (
        SELECT m.tasks, array_agg(l.id) AS ids
        FROM location_marks m JOIN locations l ON (l.id, l.revision) = (m.location_id, m.revision)
        WHERE m.project_id = :project GROUP BY m.tasks
    ) marked, locate_tasks(:project, 1, marked.tasks, marked.ids) found
"""
# Rows about a boundary that has since been replaced or deleted have nothing left to be compared with.
_CURRENT = """
    project_id = :project AND location_id NOT IN (
        SELECT m.location_id FROM location_marks m LEFT JOIN locations l ON l.id = m.location_id
        WHERE m.project_id = :project AND (l.id IS NULL OR l.revision > m.revision)
    )
"""

DERIVED: list[Derived] = [_Index(task_locations, _EXPECTED, _CURRENT)]
