"""A status column and a task_history table. Like the HOT Tasking Manager, it reads and then writes in a transaction."""

from datetime import datetime

from tests.bench.baselines.common import MOVES, THE_TASK, Baseline, assignments, holds_no_lock, pick

_PICKS = {
    kind: f"SELECT number FROM hot_tm.tasks WHERE id = {pick('hot_tm', kind)} AND {holds_no_lock('hot_tm')}"
    for kind in ("MAP", "CHECK")
}
_READ = f"SELECT json_build_array(status, locked_by) FROM hot_tm.tasks WHERE {THE_TASK}"
_WRITES = {
    kind: f"""
        WITH changed AS (UPDATE hot_tm.tasks SET {assignments(kind)} WHERE {THE_TASK} RETURNING id, changed_at)
        INSERT INTO hot_tm.task_history (project_id, task_id, action, user_id, at)
        SELECT %(project)s, id, '{kind}', %(user)s, changed_at FROM changed RETURNING id
    """
    for kind in MOVES
}
_NEWEST = """
    SELECT json_agg(json_build_array(task_id, action, user_id, at)) FROM (
        SELECT * FROM hot_tm.task_history WHERE project_id = %(project)s ORDER BY id DESC LIMIT %(most)s
    ) newest
"""


class HotTm(Baseline):
    name = "hot_tm"
    own_tables = """
        CREATE INDEX ON {schema}.tasks (locked_by) WHERE locked_by IS NOT NULL;
        CREATE TABLE {schema}.task_history (
            id bigint GENERATED ALWAYS AS IDENTITY,
            project_id integer,
            task_id bigint NOT NULL REFERENCES {schema}.tasks,
            action action_kind NOT NULL,
            user_id integer NOT NULL REFERENCES users,
            at timestamptz NOT NULL,
            PRIMARY KEY (project_id, id)
        );
        CREATE INDEX ON {schema}.task_history (task_id, id)
    """
    stored_actions = "SELECT project_id, task_id, CAST(action AS text), id FROM hot_tm.task_history"

    async def lock(self, user, project, kind):
        async with self.database.transaction() as transaction:
            if task := await transaction.call(_PICKS[kind], project=project, user=user.id):
                await transaction.call(_WRITES[kind], project=project, task=task, user=user.id)
            return task

    async def end(self, user, project, task, kind):
        async with self.database.transaction() as transaction:
            if await transaction.call(_READ, project=project, task=task) != [MOVES[kind][0], user.id]:
                return False
            await transaction.call(_WRITES[kind], project=project, task=task, user=user.id)
            return True

    async def newest(self, project, most):
        rows = await self.database.call(_NEWEST, project=project, most=most)
        return [(task, kind, by, datetime.fromisoformat(at)) for task, kind, by, at in rows]
