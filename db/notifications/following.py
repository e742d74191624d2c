"""Sweeps whose stretches never end inside a batch, so that a batch can make one notification.

A batch is the actions of one call: one actor, one time, consecutive positions. They commit together.
"""

from sqlalchemy import text

from db.core.engine import Database
from db.work.sweeps import Sweeper, for_each_project, projects_behind, sweep_project

_OTHER_BATCH = """
    project_id = :project AND (at, actor_id) IS DISTINCT FROM (
        (SELECT at FROM actions WHERE project_id = :project AND position = {0}),
        (SELECT actor_id FROM actions WHERE project_id = :project AND position = {0})
    )
"""
_END_BEFORE = text(f"""
    SELECT position FROM actions WHERE position <= :position AND {_OTHER_BATCH.format(":position + 1")}
    ORDER BY position DESC LIMIT 1
""")
_END_AFTER = text(f"""
    SELECT position - 1 FROM actions WHERE position > :position AND {_OTHER_BATCH.format(":position")}
    ORDER BY position LIMIT 1
""")


async def sweep_batches(db: Database, name: str, handle: Sweeper, leader: str | None = None) -> int:
    """Like `sweep`. With a leader, it hands over only the batches that the sweep of that name has finished."""
    ends = await projects_behind(db, name, leader)

    async def follow(project: int) -> int:
        end = await db.value(_END_BEFORE, project=project, position=ends[project]) or 0 if leader else ends[project]
        return await sweep_project(db, name, handle, project, end, _END_AFTER)

    return await for_each_project(ends, follow)
