"""A database's schema and rows, by PostgreSQL's own account."""

import psycopg
from psycopg.sql import SQL, Identifier

_OWN = """
    WITH extension AS (SELECT objid FROM pg_depend WHERE deptype = 'e'),
    namespace AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
    relation AS (SELECT * FROM pg_class WHERE relnamespace IN (TABLE namespace) AND oid NOT IN (TABLE extension))
"""
# Each gives a name and a definition.
_PARTS = {
    "relation": """SELECT relname, ROW(relkind, relpersistence, reloptions, relrowsecurity) FROM relation
                   WHERE relkind <> 'i'""",
    "column": """
        SELECT relname || '.' || attname, ROW(
            rank() OVER (PARTITION BY attrelid ORDER BY attnum), format_type(atttypid, atttypmod), attnotnull,
            attidentity, attgenerated, attstorage, attcollation::regcollation, pg_get_expr(adbin, adrelid)
        )
        FROM relation r JOIN pg_attribute ON attrelid = r.oid
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE attnum > 0 AND NOT attisdropped AND relkind <> 'i'""",
    "constraint": """
        SELECT concat_ws('.', conrelid::regclass, contypid::regtype, conname), pg_get_constraintdef(oid)
        FROM pg_constraint WHERE connamespace IN (TABLE namespace)""",
    "index": "SELECT relname, pg_get_indexdef(oid) FROM relation WHERE relkind = 'i'",
    "sequence": """SELECT relname, ROW(seqtypid::regtype, seqstart, seqincrement, seqmin, seqmax, seqcache, seqcycle)
                   FROM relation JOIN pg_sequence ON seqrelid = oid""",
    "type": """
        SELECT typname, ROW(typtype, typbasetype::regtype, typnotnull, ARRAY(
            SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder
        ))
        FROM pg_type t WHERE typnamespace IN (TABLE namespace) AND oid NOT IN (TABLE extension)""",
    "function": """SELECT oid::regprocedure, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END FROM pg_proc
                   WHERE pronamespace IN (TABLE namespace) AND oid NOT IN (TABLE extension)""",
    "view": "SELECT relname, pg_get_viewdef(oid) FROM relation WHERE relkind IN ('v', 'm')",
    "trigger": """SELECT relname || '.' || tgname, ROW(tgenabled, pg_get_triggerdef(t.oid))
                  FROM relation r JOIN pg_trigger t ON tgrelid = r.oid WHERE NOT tgisinternal""",
}


def schema_of(url):
    """Each object's definition, by its kind and name."""
    found = {}
    with psycopg.connect(url) as connection:
        for kind, query in _PARTS.items():
            rows = connection.execute(f"{_OWN} SELECT a::text, b::text FROM ({query}) part (a, b)").fetchall()
            assert rows, f"No {kind} was found."
            found |= {f"{kind} {name}": definition for name, definition in rows}
    return found


def rows_of(url):
    """Each table's rows, in order. A project's revision is left out: even a retried bulk change raises it."""
    with psycopg.connect(url) as connection:
        tables = connection.execute(f"{_OWN} SELECT relname FROM relation WHERE relkind = 'r'").fetchall()
        query = SQL("SELECT to_jsonb(t.*) - %s::text[] FROM {} t ORDER BY 1")
        return {
            name: connection.execute(
                query.format(Identifier(name)), [["revision"] if name == "projects" else []]
            ).fetchall()
            for (name,) in tables
        }
