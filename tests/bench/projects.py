"""Large projects with a history, made quickly through the real constraints and triggers."""

from itertools import cycle

from sqlalchemy import text

from tests.support.world import new_project, new_users

_COLUMNS = 100
_CREW = 20

# A lock and its outcome for each task. An outcome follows the action that stands just before it in the log.
_WRITE_PAIRS = text("""
    SELECT write_steps(:project, array_agg(step ORDER BY place, half))
    FROM unnest(CAST(:tasks AS integer[])) WITH ORDINALITY wanted (number, place),
        LATERAL (SELECT position FROM task_heads WHERE task_id = task_id(:project, wanted.number) LIMIT 1) head,
        (SELECT position FROM project_totals WHERE project_id = :project) tail,
        LATERAL (VALUES
            (1, ROW(:actor, number, :lock, :locked, head.position, NULL, 7200, NULL, NULL)::step),
            (2, ROW(:actor, number, :outcome, :state, tail.position + 2 * place - 1, NULL, NULL, NULL, NULL)::step)
        ) pair (half, step)
""")
MAPPED = {"lock": "MAP", "locked": "LOCKED_FOR_MAPPING", "outcome": "FINISH", "state": "TO_CHECK"}
ACCEPTED = {"lock": "CHECK", "locked": "LOCKED_FOR_CHECKING", "outcome": "GOOD", "state": "DONE"}


async def large_project(database, tasks):
    """The number of a new project. `tasks` is a multiple of 100."""
    return await new_project(database, _COLUMNS, tasks // _COLUMNS)


async def work_on(database, project, tasks, *stages, crew=None, batch=2_000):
    """Takes the tasks through the stages, such as MAPPED and ACCEPTED. Nobody else may write meanwhile."""
    crew = cycle(crew or await new_users(database, _CREW, "crew"))
    for start in range(0, len(tasks), batch):
        numbers = list(tasks[start : start + batch])
        for stage in stages:
            await database.run(_WRITE_PAIRS, project=project, actor=next(crew).id, tasks=numbers, **stage)


async def stop_autovacuum(database):
    """So that the tables stay as the work left them, however long a measurement takes."""
    for table in await database.values(text("SELECT relid::regclass::text FROM pg_stat_user_tables")):
        await database.run(text(f"ALTER TABLE {table} SET (autovacuum_enabled = off)"))
