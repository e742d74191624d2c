import asyncio

import pytest
from sqlalchemy import func, select

from db.core.engine import Database
from db.core.errors import DatabaseUnavailable

BACKEND = "SELECT pg_backend_pid()"


async def test_one_lost_connection_makes_the_pool_replace_the_others(database):
    """This rests on a private method of SQLAlchemy's pool."""
    pool = Database(database.url, 3)
    try:
        async with pool.transaction() as first, pool.transaction() as second, pool.transaction() as third:
            lost = {await each.call(BACKEND) for each in (first, second, third)}
        for backend in lost:
            assert await database.value(select(func.pg_terminate_backend(backend, 5_000)))
        with pytest.raises(DatabaseUnavailable):
            await pool.call(BACKEND)
        assert lost.isdisjoint(await asyncio.gather(*(pool.call(BACKEND) for _ in lost)))
    finally:
        await pool.close()
