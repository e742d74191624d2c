"""Undoing a mutation at the cost of the rows that it changed, so that it can be timed again on a large site."""

from contextlib import asynccontextmanager

from sqlalchemy import text

from db.core.engine import metadata

_TABLES = text("""
    SELECT CAST(attrelid AS regclass), string_agg(quote_ident(attname), ', ') FILTER (WHERE attgenerated = ''),
           string_agg(quote_ident(attname), ', ') FILTER (WHERE attnum = ANY (conkey))
    FROM pg_attribute JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
    WHERE attrelid = ANY (CAST(:tables AS regclass[])) AND attnum > 0 AND NOT attisdropped GROUP BY 1
""")
_NOTING = """
    CREATE UNLOGGED TABLE journal.{table} (turn serial, existed boolean, image public.{table});
    CREATE FUNCTION journal.{table}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP <> 'INSERT' THEN INSERT INTO journal.{table} (existed, image) VALUES (true, OLD); END IF;
        IF TG_OP <> 'DELETE' THEN INSERT INTO journal.{table} (existed, image) VALUES (false, NEW); END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW EXECUTE FUNCTION journal.{table}();
"""
_UNDOING = """
    IF EXISTS (SELECT FROM journal.{table}) THEN
        DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM journal.{table}, LATERAL (SELECT (image).*) was);
        INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE SELECT {columns} FROM (
            SELECT DISTINCT ON ({key}) existed, (image).* FROM journal.{table} ORDER BY {key}, turn
        ) earliest WHERE existed;
        DELETE FROM journal.{table};
    END IF;
"""


@asynccontextmanager
async def journal(database):
    """Gives a function that undoes every change since it was last called."""
    tables = await database.rows(_TABLES, tables=list(metadata.tables))
    noting, undoing = (
        "".join(each.format(table=table, columns=columns, key=key) for table, columns, key in tables)
        for each in (_NOTING, _UNDOING)
    )
    # A replica's changes fire no triggers and check no foreign keys.
    await database.run(
        text(f"""CREATE SCHEMA journal; {noting} CREATE FUNCTION journal.undo() RETURNS void LANGUAGE plpgsql
                 SET session_replication_role = replica SET enable_hashjoin = off SET enable_mergejoin = off
                 AS $$ BEGIN {undoing} END $$""")
    )
    yield lambda: database.run(text("SELECT journal.undo()"))
    await database.run(text("DROP SCHEMA journal CASCADE"))
