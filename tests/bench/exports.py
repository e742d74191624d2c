"""The history of 1,000,000 actions as a download, and the tile that holds all of 100,000 tasks, over HTTP."""

import time
from statistics import median

from sqlalchemy import text

from tests.bench.figures import under
from tests.bench.harness import serving
from tests.bench.projects import large_project
from tests.support.world import new_users

ACTIONS_PER_TASK = 10
LIMIT_SECONDS, LIMIT_MB, LIMIT_TILE_MS = 4, 20, 200

# Each task is locked and released five times, and one action in 20 has a text. No task's state changes.
_FILL = text("""
    WITH logged AS (
        INSERT INTO actions (project_id, position, at, task_number, kind, state, actor_id, previous, expires_at)
        SELECT :project, n, now() - (:actions - n) * interval '1 s', (n - 1) / 10 + 1,
               CAST(CASE WHEN n % 2 = 1 THEN 'MAP' ELSE 'RELEASE' END AS action_kind),
               CAST(CASE WHEN n % 2 = 1 THEN 'LOCKED_FOR_MAPPING' ELSE 'TO_MAP' END AS task_state),
               :first_user + (n - 1) / 2 % :users, CASE WHEN n % 10 = 1 THEN 0 ELSE n - 1 END,
               CASE WHEN n % 2 = 1 THEN now() END
        FROM generate_series(1, CAST(:actions AS integer)) n
    ), said AS (
        INSERT INTO action_texts SELECT :project, n, 'Clouds hide the north, so "road ' || n || '" is a guess.'
        FROM generate_series(20, CAST(:actions AS integer), 20) n
    )
    UPDATE project_totals SET position = :actions WHERE project_id = :project
""")
_GRID = text("SELECT min(x), min(y), max(x), max(y), max(zoom) FROM tasks")


async def run(bench):
    tasks = bench.sized(100_000, quick=1_000)
    async with bench.database() as database:
        bench.say("writing the log")
        project = await fill(database, tasks)
        async with serving(database, None, "--no-jobs") as (site, server):
            address = f"{site.url}/projects/{project}"
            return [*await _history(site, server, address, tasks * ACTIONS_PER_TASK), await _tile(site, address, tasks)]


async def _history(site, server, address, actions):
    lines, resident, start = 0, [server.memory_info().rss], time.perf_counter()
    async with site.http.stream("GET", f"{address}/history.csv") as response:
        async for piece in response.aiter_bytes():
            lines += piece.count(b"\n")
            resident.append(server.memory_info().rss)
    seconds = time.perf_counter() - start
    assert lines == 1 + actions
    return [
        under(f"history.csv of {actions:,} actions", seconds, LIMIT_SECONDS, "s"),
        under("the server's growth meanwhile", (max(resident) - resident[0]) / 1e6, LIMIT_MB, "MB"),
    ]


async def _tile(site, address, tasks):
    """The three deepest tiles that hold the whole project. Each is asked for once, so none has been kept."""
    west, north, east, south, zoom = await site.database.one(_GRID)
    closest, laps = max((west ^ east).bit_length(), (north ^ south).bit_length()), []
    for out in range(closest, closest + 3):
        start = time.perf_counter()
        response = await site.http.get(f"{address}/tiles/{zoom - out}/{west >> out}/{north >> out}.mvt")
        laps.append(time.perf_counter() - start)
        assert len(response.content) > 10 * tasks
    return under(f"the whole-project tile of {tasks:,} tasks, cold", median(laps) * 1000, LIMIT_TILE_MS, "ms")


async def fill(database, tasks):
    """The number of a new project with ten actions for each task, written without the triggers."""
    project, users = await large_project(database, tasks), await new_users(database, 200, "crew")
    async with database.transaction() as transaction:
        await transaction.run(text("SET LOCAL session_replication_role = replica"))
        await transaction.run(
            _FILL, project=project, actions=tasks * ACTIONS_PER_TASK, first_user=users[0].id, users=len(users)
        )
    await database.run(text("VACUUM ANALYZE"))
    return project
