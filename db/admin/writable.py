"""Finding out whether the database takes writes, without storing anything."""

from sqlalchemy import text

from db.core.engine import Database

_NO_ROW = text("DELETE FROM alembic_version WHERE false")
_SPILLING = text("SELECT set_config('work_mem', '64kB', true), set_config('temp_tablespaces', '', true)")
# A changed row would prove nothing, since it fits in space that its table already has.
_TEMPORARY_FILE = text("SELECT count(*) FROM unnest(array_fill(repeat('x', 1000), ARRAY[250]))")


async def require_writable(db: Database) -> None:
    """Raises WritesRefused if it is read-only, or has no room beside its tables for a temporary file of 250 kB."""
    async with db.transaction() as transaction:
        for statement in (_NO_ROW, _SPILLING, _TEMPORARY_FILE):
            await transaction.run(statement)
