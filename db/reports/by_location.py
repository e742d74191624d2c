"""Progress within locations: the counts that were last stored, and what has happened since."""

from collections.abc import Sequence

from sqlalchemy import text

from db.core.derived import Derived
from db.core.engine import Database, Runner
from db.core.prepared import prepared_once
from db.locations.tables import location_counts
from db.mapping.progress import Progress
from db.work.sweeps import for_each_project

_COLUMNS = ("to_map", "to_check", "done", "unmappable")
_SUMS = ", ".join(f"coalesce(sum({column}), 0)" for column in _COLUMNS)

_IN_PROJECTS = prepared_once(
    text(f"""
    SELECT project, location, counts.*
    FROM unnest(CAST(:projects AS integer[]), CAST(:locations AS integer[])) pair (project, location),
         LATERAL (SELECT {_SUMS} FROM progress_within(project, location)) counts
""")
)
_OVERALL = prepared_once(
    text(f"""
    SELECT id, counts.* FROM unnest(CAST(:locations AS integer[])) id, LATERAL (
        SELECT {_SUMS}
        FROM location_marks m JOIN project_access(CAST(:viewer AS integer)) USING (project_id),
             progress_within(m.project_id, m.location_id)
        WHERE m.location_id = id
    ) counts
""")
)

_BEHIND = """
    location_marks m JOIN project_totals totals USING (project_id)
    LEFT JOIN location_counts c USING (project_id, location_id)
    WHERE (c.revision, c.tasks, c.position) IS DISTINCT FROM (m.revision, m.tasks, totals.position)
"""
_PROJECTS_BEHIND = text(f"SELECT DISTINCT project_id FROM {_BEHIND}")
# One statement sees one moment, so its rows are right for good. A mark that is being removed is passed over.
_STORE = text(f"""
    INSERT INTO location_counts
    SELECT behind.*, counts.* FROM (
        SELECT project_id, location_id, m.revision, m.tasks, totals.position FROM {_BEHIND} AND project_id = :project
        FOR KEY SHARE OF m SKIP LOCKED
    ) behind, progress_within(project_id, location_id) counts
    ON CONFLICT (project_id, location_id) DO UPDATE SET (revision, tasks, position, {", ".join(_COLUMNS)}) =
        (excluded.revision, excluded.tasks, excluded.position, {", ".join(f"excluded.{each}" for each in _COLUMNS)})
""")

# A row is wrong by as much as the progress that is read from it. A missing one is no difference, so rebuilding just
# removes them.
COUNTS = Derived(
    location_counts,
    f"""
    SELECT project_id, location_id, revision, tasks, position,
           {", ".join(f"c.{each} - read.{each} + counted.{each}" for each in _COLUMNS)}
    FROM location_counts c, progress_within(project_id, location_id) read,
         count_within(project_id, location_id, 0) counted
    WHERE project_id = :project
    """,
)


async def get_progress_within(db: Runner, pairs: Sequence[tuple[int, int]]) -> dict[tuple[int, int], Progress]:
    """By project and location."""
    rows = await db.rows(_IN_PROJECTS, projects=[pair[0] for pair in pairs], locations=[pair[1] for pair in pairs])
    return {(project, location): Progress(*counts) for project, location, *counts in rows}


async def get_location_progress(db: Runner, viewer: int | None, ids: Sequence[int]) -> dict[int, Progress]:
    """Over the projects that exist for the viewer."""
    rows = await db.rows(_OVERALL, viewer=viewer, locations=list(ids))
    return {location: Progress(*counts) for location, *counts in rows}


async def store_counts(db: Database) -> None:
    """It changes no result, and only shortens what a read has to add."""
    await for_each_project(await db.values(_PROJECTS_BEHIND), lambda project: db.run(_STORE, project=project))
