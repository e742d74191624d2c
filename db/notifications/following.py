"""Sweeps whose stretches never end inside a batch, so that a batch can make one notification.

A batch is the actions of one call: one actor, one time, consecutive positions. They commit together.
"""

from collections.abc import Awaitable, Callable, Iterable

from sqlalchemy import text

from db.engine import Database
from db.work import sweeps
from db.work.sweeps import Stretch, Sweeper, hold_sweep, move_sweep

_BEHIND = text("""
    SELECT ahead.project_id, ahead.position FROM (
        SELECT project_id, position FROM project_totals WHERE CAST(:leader AS text) IS NULL
        UNION ALL
        SELECT project_id, position FROM sweep_positions WHERE sweep = :leader
    ) ahead
    LEFT JOIN sweep_positions s ON s.project_id = ahead.project_id AND s.sweep = :sweep
    WHERE ahead.position > coalesce(s.position, 0)
""")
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


async def for_each_project(projects: Iterable[int], work: Callable[[int], Awaitable[int]]) -> int:
    """Sums the counts. One project's failure stops no other."""
    count, failures = 0, []
    for project in sorted(projects):
        try:
            count += await work(project)
        except Exception as error:
            error.add_note(f"While notifying in project {project}.")
            failures.append(error)
    if failures:
        raise failures[0]
    return count


async def sweep_batches(db: Database, name: str, handle: Sweeper, leader: str | None = None) -> int:
    """Like `sweep`. With a leader, it hands over only the batches that the sweep of that name has finished."""
    limits: dict[int, int] = {row[0]: row[1] for row in await db.rows(_BEHIND, sweep=name, leader=leader)}

    async def follow(project: int) -> int:
        count, through, end = 0, 0, limits[project]
        if leader:
            end = await db.value(_END_BEFORE, project=project, position=end) or 0
        while through < end:
            async with db.transaction() as transaction:
                after = await hold_sweep(transaction, name, project)
                if after is None or after >= end:
                    break
                through = min(end, after + sweeps.STRETCH_ACTIONS)
                if through < end:
                    through = min(end, await transaction.value(_END_AFTER, project=project, position=through) or end)
                count += await handle(transaction, Stretch(project, after, through))
                await move_sweep(transaction, name, project, through)
        return count

    return await for_each_project(limits, follow)
