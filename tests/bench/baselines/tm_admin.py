"""A status column and a JSONB history column, changed by one statement or by the application."""

from datetime import UTC, datetime

import orjson

from tests.bench.baselines.common import MOVES, THE_TASK, Baseline, assignments, holds_no_lock, pick


class _JsonHistory(Baseline):
    own_tables = """
        ALTER TABLE {schema}.tasks ADD history jsonb NOT NULL DEFAULT '[]';
        CREATE UNIQUE INDEX ON {schema}.tasks (locked_by) WHERE locked_by IS NOT NULL;
        CREATE INDEX ON {schema}.tasks (project_id, changed_at) WHERE changed_at IS NOT NULL
    """

    def __init__(self, database):
        super().__init__(database)
        self.stored_actions = f"""
            SELECT project_id, id, entry ->> 'action', place
            FROM {self.name}.tasks, jsonb_array_elements(history) WITH ORDINALITY entries (entry, place)
        """
        # The newest n actions lie in the n tasks that changed last.
        self._newest = f"""
            SELECT json_agg(json_build_array(number, entry)) FROM (
                SELECT number, entry FROM (
                    SELECT number, history FROM {self.name}.tasks
                    WHERE project_id = %(project)s AND changed_at IS NOT NULL ORDER BY changed_at DESC LIMIT %(most)s
                ) changed, jsonb_array_elements(history) entry
                ORDER BY CAST(entry ->> 'at' AS timestamptz) DESC LIMIT %(most)s
            ) newest
        """

    async def newest(self, project, most):
        rows = await self.database.call(self._newest, project=project, most=most)
        return [(task, entry["action"], entry["by"], datetime.fromisoformat(entry["at"])) for task, entry in rows]


class AlmostTmAdmin(_JsonHistory):
    """One guarded statement per change."""

    name = "almost_tm_admin"

    def __init__(self, database):
        super().__init__(database)
        self._changes = {kind: self._change(kind) for kind in MOVES}

    def _change(self, kind):
        if kind in ("MAP", "CHECK"):
            chosen = f"id = {pick(self.name, kind, 'FOR NO KEY UPDATE SKIP LOCKED')} AND {holds_no_lock(self.name)}"
        else:
            chosen = f"{THE_TASK} AND locked_by = %(user)s AND status = '{MOVES[kind][0]}'"
        entry = f"jsonb_build_object('action', '{kind}', 'by', %(user)s, 'at', clock_timestamp())"
        return f"""
            WITH changed AS (
                UPDATE {self.name}.tasks SET {assignments(kind)}, history = history || {entry}
                WHERE {chosen} RETURNING number
            )
            SELECT (SELECT number FROM changed)
        """

    async def lock(self, user, project, kind):
        return await self.database.call(self._changes[kind], project=project, user=user.id)

    async def end(self, user, project, task, kind):
        return bool(await self.database.call(self._changes[kind], project=project, task=task, user=user.id))


class LikeTmAdmin(_JsonHistory):
    """The application reads the task, changes it and writes it back."""

    name = "like_tm_admin"

    def __init__(self, database):
        super().__init__(database)
        read = f"SELECT (SELECT json_build_array(number, status, locked_by, history) FROM {self.name}.tasks WHERE {{}})"
        self._read = read.format(THE_TASK)
        self._picks = {
            kind: read.format(f"id = {pick(self.name, kind)} AND {holds_no_lock(self.name)}")
            for kind in ("MAP", "CHECK")
        }
        self._writes = {
            kind: f"""
                UPDATE {self.name}.tasks SET {assignments(kind)}, history = CAST(%(history)s AS jsonb)
                WHERE {THE_TASK} RETURNING number
            """
            for kind in MOVES
        }

    async def lock(self, user, project, kind):
        if found := await self.database.call(self._picks[kind], project=project, user=user.id):
            task, _, _, history = found
            return await self._write(user, project, task, kind, history)
        return None

    async def end(self, user, project, task, kind):
        _, status, holder, history = await self.database.call(self._read, project=project, task=task)
        if (status, holder) != (MOVES[kind][0], user.id):
            return False
        return bool(await self._write(user, project, task, kind, history))

    async def _write(self, user, project, task, kind, history):
        changed = orjson.dumps([*history, {"action": kind, "by": user.id, "at": datetime.now(UTC)}]).decode()
        return await self.database.call(self._writes[kind], project=project, task=task, user=user.id, history=changed)
