"""What the current schema holds, by PostgreSQL's own account, so that there is no list to keep up."""

from collections.abc import Iterable

from psycopg import Connection
from psycopg.sql import SQL, Composable, Identifier

# An extension brings its own tables along, and the revision is kept apart.
_RELATIONS = """
    SELECT c.oid, c.relname, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = current_schema() AND c.relname <> 'alembic_version' AND NOT EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
    )
"""

# Whatever the server's defaults are, values are written exactly and long work is not cut off.
_SETTINGS = {
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "TimeZone": "UTC",
    "extra_float_digits": "3",
    "row_security": "off",
    "statement_timeout": "0",
    "lock_timeout": "0",
    "transaction_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
}


def prepare_session(connection: Connection) -> None:
    connection.execute(
        """SELECT set_config(name, value, false)
           FROM unnest(%s::text[], %s::text[]) wanted (name, value) JOIN pg_settings USING (name)""",
        [list(_SETTINGS), list(_SETTINGS.values())],
    )


def tables(connection: Connection) -> dict[str, list[str]]:
    """Each table's columns, without those that PostgreSQL computes."""
    found = connection.execute(f"""
        SELECT relname, array_agg(attname::text ORDER BY attnum)
        FROM ({_RELATIONS}) r JOIN pg_attribute ON attrelid = r.oid
        WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
        GROUP BY relname ORDER BY relname
    """)
    return {name: columns for name, columns in found}


def sequences(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute(f"SELECT relname FROM ({_RELATIONS}) r WHERE relkind = 'S'")]


def suspensions(connection: Connection) -> list[tuple[str, str]]:
    """For each trigger and foreign key, a statement that lifts it and one that puts it back.

    Only a superuser could switch a foreign key off, so it is dropped. Adding it again checks every row.
    """
    return connection.execute(f"""
        SELECT format('ALTER TABLE %I %s', relname, lift), format('ALTER TABLE %I %s', relname, put_back)
        FROM ({_RELATIONS}) r JOIN (
            SELECT oid, tgrelid, format('DISABLE TRIGGER %I', tgname),
                   format('ENABLE %s TRIGGER %I', CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)
            FROM pg_trigger WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
            UNION ALL
            SELECT oid, conrelid, format('DROP CONSTRAINT %I', conname),
                   format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid))
            FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
        ) guard (oid, relation, lift, put_back) ON relation = r.oid
        ORDER BY guard.oid
    """).fetchall()


def listed(names: Iterable[str]) -> Composable:
    return SQL(", ").join(map(Identifier, names))
