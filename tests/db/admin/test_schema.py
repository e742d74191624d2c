import importlib
from pathlib import Path

import psycopg
import pytest
from sqlalchemy.dialects import postgresql

import db
from db.core.engine import metadata
from tests.support.scene import mapped, new_scene

_COLUMNS = """
    SELECT c.relname, a.attname, format_type(a.atttypid, a.atttypmod),
           EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND a.attnum = ANY (indkey))
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    WHERE c.relnamespace = 'public'::regnamespace AND c.relkind IN ('r', 'p')
      AND c.relname NOT IN ('alembic_version', 'spatial_ref_sys')
"""


def test_the_migrated_database_has_the_declared_tables(database_url):
    root = Path(db.__file__).parent
    for path in root.rglob("tables.py"):
        importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
    declared = {
        (table.name, column.name, column.type.compile(postgresql.dialect()).lower(), column.primary_key)
        for table in metadata.tables.values()
        for column in table.columns
    }
    with psycopg.connect(database_url) as connection:
        migrated = {(table, column, kind.lower(), key) for table, column, kind, key in connection.execute(_COLUMNS)}
        for name, enum in (("task_state", db.TaskState), ("action_kind", db.ActionKind)):
            assert connection.execute(f"SELECT enum_range(NULL::{name})::text[]").fetchone() == (list(enum),)
    assert migrated == declared


async def test_the_log_cannot_be_rewritten(database):
    scene = await new_scene(database)
    doomed = await scene.next_door()
    for place in (scene, doomed):
        await place.play(f"{mapped(1)}, bob COMMENT, bob CHECK, bob SPLIT")
    log = await scene.log()
    with psycopg.connect(database.url, autocommit=True) as connection, connection.transaction():
        # The one way to delete must close behind itself, even within its transaction.
        connection.execute("SELECT delete_project(%s)", [doomed.project])
        for table in ("tasks", "actions"):
            for statement in (
                f"UPDATE {table} SET project_id = 1",
                f"DELETE FROM {table}",
                f"TRUNCATE {table} CASCADE",
            ):
                refusal = f"{table} is append-only: {statement.split()[0]}"
                with pytest.raises(psycopg.errors.InsufficientPrivilege, match=refusal), connection.transaction():
                    connection.execute(statement)
        for table in ("tasks", "actions", "action_texts", "task_heads", "project_totals"):
            assert connection.execute(f"SELECT DISTINCT project_id FROM {table}").fetchall() == [(scene.project,)]
    assert await scene.log() == log


async def test_constraints_decide_races_for_a_writer_that_skips_the_rules(database):
    await (await new_scene(database)).play("ann MAP")
    second_lock = """
        INSERT INTO actions (project_id, position, at, task_number, kind, state, actor_id, previous, expires_at)
        SELECT project_id, 2, at, %s, kind, state, actor_id, previous, expires_at FROM actions
    """
    with psycopg.connect(database.url, autocommit=True) as connection:
        for task, constraint in ((1, "actions_one_successor"), (2, "task_heads_one_mapping_lock")):
            with pytest.raises(psycopg.errors.UniqueViolation, match=constraint):
                connection.execute(second_lock, [task])
