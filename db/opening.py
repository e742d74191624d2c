"""Finding the database: an external one by its URL, or else the embedded one."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager, contextmanager, nullcontext
from pathlib import Path

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from db.embedded import default_data_dir, embedded_database
from db.engine import Database


class DatabaseSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MAPLEDGER_", env_ignore_empty=True, hide_input_in_errors=True)

    database_url: str | None = Field(None, repr=False)
    data_dir: Path = Field(default_factory=default_data_dir)
    pool_size: int = Field(10, ge=1)

    @field_validator("database_url")
    @classmethod
    def _without_driver(cls, url: str | None) -> str | None:
        return url and url.replace("postgresql+psycopg://", "postgresql://", 1)


def reachable_database(settings: DatabaseSettings) -> AbstractContextManager[str]:
    """The URL of the database as it is, for as long as the block runs."""
    return nullcontext(settings.database_url) if settings.database_url else embedded_database(settings.data_dir)


@contextmanager
def migrated_database(settings: DatabaseSettings) -> Iterator[str]:
    """The URL of a database that is ready for use, for as long as the block runs."""
    # Imported here, because worker processes never migrate and Alembic is large.
    from db.migrate import migrate

    with reachable_database(settings) as url:
        migrate(url)
        yield url


@asynccontextmanager
async def connect(settings: DatabaseSettings | None = None) -> AsyncIterator[Database]:
    """Opens the database that the settings name: by default, the one that the server would use."""
    settings = settings or DatabaseSettings()
    with ExitStack() as stack:
        url = await asyncio.to_thread(stack.enter_context, migrated_database(settings))
        database = Database(url, settings.pool_size)
        try:
            yield database
        finally:
            await database.close()
