import asyncio

import pytest
from sqlalchemy import func, select, text

from db.core.engine import Database
from db.core.errors import DatabaseUnavailable
from tests.support.losses import end_blocked

BACKEND = "SELECT pg_backend_pid()"


async def idle_backends(pool):
    async with pool.transaction() as first, pool.transaction() as second, pool.transaction() as third:
        return {await each.call(BACKEND) for each in (first, second, third)}


async def test_one_lost_connection_makes_the_pool_replace_the_others(database):
    """This rests on a private method of SQLAlchemy's pool."""
    before = await idle_backends(database)
    with pytest.raises(DatabaseUnavailable):
        await database.call("SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(10)")
    assert before.isdisjoint(await asyncio.gather(*(database.call(BACKEND) for _ in before)))


async def test_nobody_notices_connections_that_were_closed_while_idle(database):
    pool = Database(database.url, 3)
    try:
        for backend in (lost := await idle_backends(pool)):
            assert await database.value(select(func.pg_terminate_backend(backend, 5_000)))
        assert lost.isdisjoint(await idle_backends(pool))
    finally:
        await pool.close()


async def test_a_read_that_loses_its_connection_is_sent_again_and_a_write_never(database):
    await database.run(text("CREATE TABLE tally AS SELECT 1 AS n"))
    await database.run(
        text("CREATE FUNCTION add() RETURNS int AS 'INSERT INTO tally VALUES (2) RETURNING n' LANGUAGE sql")
    )
    async with database.transaction() as holder:
        await holder.run(text("LOCK tally"))
        calls = asyncio.gather(
            database.value(text("SELECT sum(n) FROM tally")),
            database.value(select(func.add())),
            database.run(text("INSERT INTO tally VALUES (3)")),
            return_exceptions=True,
        )
        await end_blocked(database, 3)
    read, *writes = await calls
    assert read == 1 and all(isinstance(write, DatabaseUnavailable) for write in writes)
    assert await database.values(text("SELECT n FROM tally")) == [1]
