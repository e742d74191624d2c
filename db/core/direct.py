"""Running a statement on the driver itself, which costs a quarter of what it does through SQLAlchemy."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import psycopg
from psycopg.errors import ReadOnlySqlTransaction
from sqlalchemy import PoolProxiedConnection, QueuePool
from sqlalchemy.ext.asyncio import AsyncEngine
from sqlalchemy.util import greenlet_spawn

from db.core.outages import ConnectionLost, is_closed

T = TypeVar("T")

MOST_STATEMENTS = 400
"""That one connection keeps ready."""
_LOAN_SECONDS = 0.02


class _Loan:
    __slots__ = ("cursors", "driver", "pooled", "until")

    def __init__(self, pooled: PoolProxiedConnection) -> None:
        self.pooled = pooled
        self.driver: Any = pooled.driver_connection
        self.until = time.monotonic() + _LOAN_SECONDS
        # A cursor that runs the same statement again keeps its converters.
        self.cursors: dict[str, psycopg.AsyncCursor[Any]] = pooled.info.setdefault("cursors", {})

    def cursor(self, sql: str) -> psycopg.AsyncCursor[Any]:
        if (cursor := self.cursors.get(sql)) is None:
            if len(self.cursors) == MOST_STATEMENTS:
                self.cursors.clear()
            cursor = self.cursors[sql] = self.driver.cursor()
        return cursor


class Direct:
    """Taking a connection from the pool costs more than a statement does, so each is kept for a moment.

    None is kept while the pool has no other, so nobody waits for one that is idle for longer than that moment.
    """

    def __init__(self, engine: AsyncEngine, *, keeps: bool) -> None:
        """`keeps` is not for a pool with overflow, which may have to close a connection that it gets back."""
        self._engine, self._keeps = engine, keeps
        self._idle: list[_Loan] = []
        self._timer: asyncio.TimerHandle | None = None

    @property
    def _pool(self) -> QueuePool:
        return cast(QueuePool, self._engine.pool)

    async def fetch(
        self, sql: str, params: Mapping[str, Any], read: Callable[[list[Any], psycopg.AsyncCursor[Any]], T]
    ) -> T:
        if self._idle and is_closed(self._idle[-1].driver):
            self.give_back()
        loan = self._idle.pop() if self._idle else _Loan(await greenlet_spawn(self._pool.connect))
        try:
            cursor = await loan.cursor(sql).execute(sql, params)
            result = read(await cursor.fetchall(), cursor)
        except BaseException as error:
            lost = loan.driver.broken
            await greenlet_spawn(self._end_failed, loan, error)
            if lost and isinstance(error, psycopg.Error):
                raise ConnectionLost from error
            raise
        assert cursor.pgresult is not None
        cursor.pgresult.clear()
        pool = self._pool
        if self._keeps and time.monotonic() < loan.until and pool.checkedout() < pool.size():
            self._idle.append(loan)
            self._timer = self._timer or asyncio.get_running_loop().call_later(_LOAN_SECONDS, self.give_back)
        else:
            await greenlet_spawn(loan.pooled.close)
        return result

    def connections_in_use(self) -> int:
        return self._pool.checkedout() - len(self._idle)

    def give_back(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        for loan in self._idle:
            loan.pooled.close()
        self._idle.clear()

    def _end_failed(self, loan: _Loan, error: BaseException) -> None:
        try:
            if loan.driver.broken or isinstance(error, ReadOnlySqlTransaction):
                self.give_back()
                # As SQLAlchemy does: when one connection is lost, the others of its time are too.
                # No public call says so and keeps the pool, so pyproject.toml bounds SQLAlchemy's version.
                self._pool._invalidate(loan.pooled, error)
            elif not isinstance(error, psycopg.Error):
                loan.pooled.invalidate(error)
        finally:
            loan.pooled.close()
