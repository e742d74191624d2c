"""The outages that a caller can do something about, and keeping useless connections out of a pool."""

import select
from typing import Any

from psycopg import AsyncConnection
from psycopg.errors import ReadOnlySqlTransaction
from sqlalchemy import Engine, event, exc
from sqlalchemy.engine import ExceptionContext

from db.core.errors import DatabaseUnavailable
from db.core.words import say

UNAVAILABLE = say("database_unavailable", "The database is unavailable. Try again shortly.")


class ConnectionLost(DatabaseUnavailable):
    """No answer came. What was sent may have committed, and may still."""

    def __init__(self) -> None:
        super().__init__(UNAVAILABLE)


class WritesRefused(DatabaseUnavailable):
    """The database is read-only, or its disk is full."""

    def __init__(self) -> None:
        super().__init__(say("database_refuses_writes", "The database cannot store anything now. Try again later."))


def replace_useless_connections(engine: Engine) -> None:
    event.listen(engine, "checkout", _refuse_if_closed)
    event.listen(engine, "handle_error", _reconnect_if_read_only)


def is_closed(idle: AsyncConnection[Any]) -> bool:
    """An idle connection has nothing to read but its server's farewell. Looking costs no round trip."""
    poll = select.poll()
    poll.register(idle, select.POLLIN)
    return bool(poll.poll(0))


def _refuse_if_closed(connection: Any, *_: object) -> None:
    if is_closed(connection.driver_connection):
        raise exc.DisconnectionError


def _reconnect_if_read_only(context: ExceptionContext) -> None:
    """A session can stay read-only after a failover or a changed setting, when a new one would not be."""
    if isinstance(context.original_exception, ReadOnlySqlTransaction):
        context.is_disconnect = True
