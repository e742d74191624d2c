"""Small things to set a scene with."""

import asyncio
import math
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from sqlalchemy import event

from db import Refusal, create_project, ensure_user
from jobs.runner import Jobs
from jobs.settings import JobSettings

ZOOM = 16
_WEST, _NORTH = 39_100, 36_400


def grid_area(columns, rows=1):
    """A polygon that is exactly so many tiles at ZOOM."""
    west, east = (x / 2**ZOOM * 360 - 180 for x in (_WEST, _WEST + columns))
    north, south = (
        math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y / 2**ZOOM)))) for y in (_NORTH, _NORTH + rows)
    )
    return box(west, south, east, north)


def box(west, south, east, north):
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return {"type": "Polygon", "coordinates": [ring]}


async def new_project(database, columns=4, rows=1, *, name="Flood", **options):
    """The number of a new project, managed by the admin `admin`."""
    admin = await ensure_user(database, "admin", admin=True)
    return (await create_project(database, admin, name, grid_area(columns, rows), zoom=ZOOM, **options)).id


async def new_users(database, count, prefix="user"):
    return [await ensure_user(database, f"{prefix} {n}") for n in range(count)]


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message


@contextmanager
def counted_statements(database):
    """Outside a transaction, each is one round trip. Those that nobody waits for are left out."""
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(database.engine.sync_engine, "before_cursor_execute", note)
    fetch = database._direct.fetch

    def noting_fetch(sql, *rest):
        if asyncio.current_task() is not database._postponing._sender:
            statements.append(sql)
        return fetch(sql, *rest)

    try:
        with patch.object(database._direct, "fetch", noting_fetch):
            yield statements
    finally:
        event.remove(database.engine.sync_engine, "before_cursor_execute", note)


async def run_jobs(database, *names, **settings):
    """Runs modules, `work_queue` or by default everything, now. Fails the test on any error."""
    report = await Jobs(database, JobSettings(**settings)).run_now(names or None)
    assert [step.error for step in report if step.error] == []
    return {step.name: step.count for step in report}
