"""Writing a backup."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import psycopg
from psycopg.sql import SQL, Identifier

from db.admin.backups import archive, catalog
from db.admin.backups.archive import Contents, Progress, SavedSequence, SavedTable
from db.admin.embedded import has_database
from db.admin.migrate import plain_connection, require_known
from db.admin.opening import DatabaseSettings, reachable_database
from db.core.errors import SetupError
from db.core.locks import Lock

_ROWS_PER_REPORT = 5000


def back_up(settings: DatabaseSettings, path: Path, progress: Progress = lambda *_: None) -> Contents:
    """Saves one snapshot in a new file. It changes nothing, so an older schema is saved as it is."""
    try:
        if not settings.database_url and not has_database(settings.data_dir):
            raise SetupError(f"There is no database in {settings.data_dir} yet, so there is nothing to back up.")
        with _new_file(path) as file, reachable_database(settings) as url, _snapshot(url) as connection:
            return save(connection, file, progress)
    except FileExistsError:
        raise SetupError(f"{path} already exists. Choose another name, or remove it first.") from None
    except (OSError, psycopg.Error) as error:
        raise SetupError(f"No backup was written to {path}: {error}") from error


def save(connection: psycopg.Connection, file: IO[bytes], progress: Progress) -> Contents:
    contents = _contents(connection)
    done, total = 0, contents.rows
    progress("Saving rows", done, total)
    with archive.writing(file, contents) as stream:
        for table in contents.tables:
            statement = SQL("COPY {} ({}) TO STDOUT").format(Identifier(table.name), catalog.listed(table.columns))
            with connection.cursor().copy(statement) as copy:
                for row in copy:
                    stream.write(row)
                    done += 1
                    if done % _ROWS_PER_REPORT == 0 or done == total:
                        progress("Saving rows", done, total)
    return contents


def _contents(connection: psycopg.Connection) -> Contents:
    [(revision,)] = connection.execute("SELECT version_num FROM alembic_version")
    require_known(revision)
    tables, sequences = [], []
    for name, columns in catalog.tables(connection).items():
        [(rows,)] = connection.execute(SQL("SELECT count(*) FROM ONLY {}").format(Identifier(name)))
        tables.append(SavedTable(name, columns, rows))
    # Sequences ignore the snapshot. Read after it was taken, they are past every id in it.
    for name in catalog.sequences(connection):
        [state] = connection.execute(SQL("SELECT last_value, is_called FROM {}").format(Identifier(name)))
        sequences.append(SavedSequence(name, *state))
    return Contents(revision, tables, sequences)


@contextmanager
def _snapshot(url: str) -> Iterator[psycopg.Connection]:
    with plain_connection(url) as connection:
        catalog.prepare_session(connection)
        connection.execute(f"SELECT pg_advisory_lock_shared({Lock.SCHEMA}, 0)")
        if connection.execute("SELECT to_regclass('alembic_version')").fetchone() == (None,):
            raise SetupError("Mapledger has not used this database yet, so there is nothing to back up.")
        names = ["alembic_version", *catalog.tables(connection)]
        connection.commit()
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # Before the snapshot, to which a table that is rewritten after it would look empty.
        connection.execute(SQL("LOCK {} IN ACCESS SHARE MODE").format(catalog.listed(names)))
        # Every command takes this lock as it starts, and none should wait for a backup.
        connection.execute(f"SELECT pg_advisory_unlock_shared({Lock.SCHEMA}, 0)")
        yield connection


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner alone, which gets its name once it is whole and on the disk."""
    if os.path.lexists(path):
        raise FileExistsError
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".mapledger-", suffix=".partial")
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        # Renaming alone would replace a file that has appeared meanwhile, and not every disk has hard links.
        path.touch(0o600, exist_ok=False)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
