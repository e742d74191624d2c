"""Loading a backup, in one transaction."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import psycopg
import sqlalchemy
from psycopg.sql import SQL, Identifier

from db.admin.backups import archive, catalog
from db.admin.backups.archive import Contents, Progress, SavedTable
from db.admin.backups.saving import save
from db.admin.migrate import changing_schema, current_revision, driver_of, known_revisions, upgrade, upgrade_tables
from db.admin.opening import DatabaseSettings, reachable_database
from db.core.errors import SetupError

# What a server writes by itself. A row in any other table is somebody's data.
_BOOKKEEPING = {"module_runs", "module_slots", "server_facts"}
# libpq queues without bound what the server has not taken yet, so each COPY is kept this small.
_BATCH_BYTES = 2**22
_LOCK_ATTEMPTS = 150


@dataclass(frozen=True, slots=True)
class Restored:
    rows: int
    left_out: list[str]
    """Tables that somebody added to the saved database, and that this one does not have."""


def restore(settings: DatabaseSettings, path: Path, progress: Progress = lambda *_: None) -> Restored:
    """Fills a database that has no data, and brings it to the newest schema. All or nothing."""
    try:
        with path.open("rb") as file:
            revision = archive.checked_contents(file, progress).revision
            if revision not in known_revisions():
                raise SetupError(
                    f"The backup has schema revision {revision}, which is newer than this version. Upgrade Mapledger."
                )
            with reachable_database(settings) as url, changing_schema(url) as connection:
                return _restore(connection, file, revision, progress)
    except sqlalchemy.exc.DBAPIError as error:
        raise SetupError(f"Could not restore {path}: {error.orig}") from error
    except (OSError, psycopg.Error) as error:
        raise SetupError(f"Could not restore {path}: {error}") from error


def _restore(connection: sqlalchemy.Connection, file: IO[bytes], revision: str, progress: Progress) -> Restored:
    driver = driver_of(connection)
    catalog.prepare_session(driver)
    # First without locks, so that a mistaken restore holds nobody up.
    _refuse_data(driver)
    _lock_tables(driver)
    _refuse_data(driver)
    revisions = known_revisions()
    if current_revision(connection) in revisions[revisions.index(revision) + 1 :]:
        restored = _load_into_newer(connection, file, revision, progress)
    else:
        restored = _load_and_upgrade(connection, file, revision, progress)
    driver.execute(SQL("ANALYZE {}").format(catalog.listed(catalog.tables(driver))))
    return restored


def _refuse_data(driver: psycopg.Connection) -> None:
    # The savepoint gives the tables' locks back.
    with driver.transaction(force_rollback=True):
        filled = [
            name
            for name in catalog.tables(driver)
            if name not in _BOOKKEEPING
            and driver.execute(SQL("SELECT 1 FROM {} LIMIT 1").format(Identifier(name))).fetchone()
        ]
    if filled:
        raise SetupError(
            f"The database already has data (in {', '.join(filled[:3])}{', ...' * (len(filled) > 3)}), so nothing "
            "was restored. Point MAPLEDGER_DATA_DIR at a new folder, or MAPLEDGER_DATABASE_URL at an empty database."
        )


def _lock_tables(driver: psycopg.Connection) -> None:
    """Lets go and tries again where it would wait, because a running server takes them in any order."""
    if not (names := catalog.tables(driver)):
        return
    for _ in range(_LOCK_ATTEMPTS):
        with suppress(psycopg.errors.LockNotAvailable), driver.transaction():
            driver.execute("SET LOCAL lock_timeout = '200ms'")
            driver.execute(SQL("LOCK {}").format(catalog.listed(names)))
            driver.execute("SET LOCAL lock_timeout = 0")
            return
    raise SetupError("Another program keeps a transaction open in the database. End it and try again.")


def _load_and_upgrade(
    connection: sqlalchemy.Connection, file: IO[bytes], revision: str, progress: Progress
) -> Restored:
    upgrade_tables(connection, revision)
    restored = _load(driver_of(connection), file, progress)
    upgrade(connection)
    return restored


def _load_into_newer(connection: sqlalchemy.Connection, file: IO[bytes], revision: str, progress: Progress) -> Restored:
    """Migrations only run forwards, so the backup is upgraded in a schema that is never committed."""
    driver = driver_of(connection)
    upgrade(connection)
    with tempfile.TemporaryFile() as upgraded:
        with driver.transaction(force_rollback=True):
            driver.execute("""
                CREATE SCHEMA mapledger_restoring;
                CREATE TABLE mapledger_restoring.alembic_version (LIKE alembic_version);
                SELECT set_config('search_path', 'mapledger_restoring, ' || current_setting('search_path'), true)
            """)
            restored = _load_and_upgrade(connection, file, revision, progress)
            save(driver, upgraded, progress)
        _load(driver, upgraded, progress)
    return restored


def _load(driver: psycopg.Connection, file: IO[bytes], progress: Progress) -> Restored:
    present, suspensions = catalog.tables(driver), catalog.suspensions(driver)
    # The backup holds what the triggers derived, so they must not derive it again.
    for lift, _ in suspensions:
        driver.execute(lift)
    done = loaded = 0
    with archive.reading(file) as (contents, stream):
        for table in contents.tables:
            if table.name in present:
                driver.execute(SQL("DELETE FROM ONLY {}").format(Identifier(table.name)))
            for batch in _batches(islice(stream, table.rows)):
                if table.name in present:
                    loaded += _copy(driver, table, batch)
                done += batch.count(b"\n")
                progress("Loading rows", done, contents.rows)
    _set_sequences(driver, contents)
    for number, (_, put_back) in enumerate(suspensions, 1):
        driver.execute(put_back)
        progress("Checking references", number, len(suspensions))
    return Restored(loaded, [table.name for table in contents.tables if table.name not in present])


def _batches(rows: Iterable[bytes]) -> Iterator[bytearray]:
    batch = bytearray()
    for row in rows:
        batch += row
        if len(batch) >= _BATCH_BYTES:
            yield batch
            batch = bytearray()
    if batch:
        yield batch


def _copy(driver: psycopg.Connection, table: SavedTable, batch: bytearray) -> int:
    statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table.name), catalog.listed(table.columns))
    cursor = driver.cursor()
    with cursor.copy(statement) as copy:
        copy.write(batch)
    return cursor.rowcount


def _set_sequences(driver: psycopg.Connection, contents: Contents) -> None:
    present = catalog.sequences(driver)
    for sequence in contents.sequences:
        if sequence.name in present:
            # A rollback undoes setval only after a restart in the same transaction.
            driver.execute(SQL("ALTER SEQUENCE {} RESTART").format(Identifier(sequence.name)))
            driver.execute(
                "SELECT setval(quote_ident(%s), %s, %s)", [sequence.name, sequence.last_value, sequence.is_called]
            )
