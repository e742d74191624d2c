"""Progress within locations, counted from the index of their tasks."""

from collections.abc import Sequence

from sqlalchemy import text

from db.core.engine import Runner
from db.mapping.progress import Progress

_COUNTS = ", ".join(f"count(*) FILTER (WHERE state = '{s}')" for s in ("TO_MAP", "TO_CHECK", "DONE", "UNMAPPABLE"))


# OFFSET 0 leaves one plan, a look-up per task, however stale the statistics are.
_STATES = """
    SELECT (SELECT resting_state FROM task_heads h WHERE h.task_id = i.task_id) AS state FROM task_locations i
    WHERE i.project_id = pair.project_id AND i.location_id = pair.location_id OFFSET 0
"""


_IN_PROJECTS = text(f"""
    SELECT project_id, location_id, counts.*
    FROM unnest(CAST(:projects AS integer[]), CAST(:locations AS integer[])) pair (project_id, location_id),
         LATERAL (SELECT {_COUNTS} FROM ({_STATES}) states) counts
""")


_OVERALL = text(f"""
    SELECT id, counts.* FROM unnest(CAST(:locations AS integer[])) id, LATERAL (
        SELECT {_COUNTS}
        FROM location_marks pair JOIN project_access(CAST(:viewer AS integer)) USING (project_id),
             LATERAL ({_STATES}) states
        WHERE pair.location_id = id
    ) counts
""")


async def get_progress_within(db: Runner, pairs: Sequence[tuple[int, int]]) -> dict[tuple[int, int], Progress]:
    """By project and location."""
    rows = await db.rows(_IN_PROJECTS, projects=[pair[0] for pair in pairs], locations=[pair[1] for pair in pairs])
    return {(project, location): Progress(*counts) for project, location, *counts in rows}


async def get_location_progress(db: Runner, viewer: int | None, ids: Sequence[int]) -> dict[int, Progress]:
    """Over the projects that exist for the viewer."""
    rows = await db.rows(_OVERALL, viewer=viewer, locations=list(ids))
    return {location: Progress(*counts) for location, *counts in rows}
