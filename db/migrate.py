"""Brings a database's schema up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine, exc, text

from db.engine import CONNECT_SECONDS
from db.errors import SetupError

_PACKAGED = Path(__file__).parent / "migrations"
_SCRIPTS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[1] / "alembic"

# The advisory lock of whoever changes the schema.
SCHEMA_LOCK = "0, 0"


def migrate(url: str) -> None:
    """All or nothing. Processes that start together take turns, and only the first finds work to do."""
    with changing_schema(url) as connection:
        upgrade(connection)


@contextmanager
def changing_schema(url: str) -> Iterator[Connection]:
    """One transaction in a suitable database, beside which nobody else migrates."""
    engine = create_engine("postgresql+psycopg://", creator=lambda: plain_connection(url), poolclass=NullPool)
    with engine.begin() as connection:
        connection.execute(text(f"SELECT pg_advisory_xact_lock({SCHEMA_LOCK})"))
        _refuse_unsuitable(connection)
        _require_postgis(connection)
        yield connection


def upgrade(connection: Connection, revision: str = "head") -> None:
    config = Config()
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    config.attributes["connection"] = connection
    try:
        command.upgrade(config, revision)
    except exc.ProgrammingError as error:
        raise SetupError(
            f"The database could not be migrated: {_first_line(error.orig)}. "
            "Give Mapledger an empty database of its own, owned by the user that it connects as."
        ) from error


def known_revisions() -> list[str]:
    """Oldest first."""
    return [script.revision for script in ScriptDirectory(_SCRIPTS).walk_revisions()][::-1]


def current_revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def require_known(revision: str) -> None:
    if revision not in known_revisions():
        raise SetupError(
            f"The database has schema revision {revision}, which this version does not know. "
            "Upgrade Mapledger, or give it a database of its own."
        )


def plain_connection(url: str) -> psycopg.Connection:
    try:
        return psycopg.connect(url, connect_timeout=CONNECT_SECONDS, client_encoding="utf8", prepare_threshold=None)
    except psycopg.ProgrammingError:
        # libpq's message would quote the URL, password and all.
        raise SetupError(
            "MAPLEDGER_DATABASE_URL is not a connection URL. Write it as postgresql://USER:PASSWORD@HOST/NAME."
        ) from None
    except psycopg.OperationalError as error:
        raise SetupError(
            f"The database cannot be reached: {_first_line(error)}\n"
            "Check that PostgreSQL is running and that MAPLEDGER_DATABASE_URL is right, "
            "or unset it to use the embedded database."
        ) from error


def _refuse_unsuitable(connection: Connection) -> None:
    version, encoding = connection.execute(
        text("SELECT current_setting('server_version_num')::int / 10000, getdatabaseencoding()")
    ).one()
    if version < 15:
        raise SetupError(f"The database runs PostgreSQL {version}. Upgrade it to 15 or newer.")
    if encoding != "UTF8":
        raise SetupError(f"The database's encoding is {encoding}. Create one with ENCODING 'UTF8'.")
    if current := current_revision(connection):
        require_known(current)


def _require_postgis(connection: Connection) -> None:
    try:
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS postgis"))
    except exc.DBAPIError as error:
        raise SetupError(
            f"The database lacks PostGIS: {_first_line(error.orig)}.\n"
            "Install PostGIS on its server (on Debian, the package postgresql-NN-postgis-3), "
            "then run `CREATE EXTENSION postgis;` in this database as a superuser."
        ) from error


def _first_line(error: BaseException | None) -> str:
    return str(error).splitlines()[0]
