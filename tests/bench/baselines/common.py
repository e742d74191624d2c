"""What the three baseline schemas share: a status column, the grid, the two picks and the workflow's moves."""

import orjson
from sqlalchemy import text

from db import TaskState
from tests.support.world import ZOOM

# An action's kind, to the status that it needs and the one that it leaves.
MOVES = {
    "MAP": ("TO_MAP", "LOCKED_FOR_MAPPING"),
    "FINISH": ("LOCKED_FOR_MAPPING", "TO_CHECK"),
    "RELEASE": ("LOCKED_FOR_MAPPING", "TO_MAP"),
    "CHECK": ("TO_CHECK", "LOCKED_FOR_CHECKING"),
    "GOOD": ("LOCKED_FOR_CHECKING", "DONE"),
    "BAD": ("LOCKED_FOR_CHECKING", "TO_MAP"),
}

_TABLES = """
    CREATE SCHEMA {schema};
    CREATE TABLE {schema}.projects (
        id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        name text NOT NULL,
        area geometry(MultiPolygon, 4326) NOT NULL,
        created_by integer NOT NULL REFERENCES users
    );
    CREATE TABLE {schema}.tasks (
        id bigint PRIMARY KEY,
        project_id integer NOT NULL REFERENCES {schema}.projects,
        number integer NOT NULL,
        geometry geometry(MultiPolygon, 4326) NOT NULL,
        x integer,
        y integer,
        zoom integer,
        status task_state NOT NULL DEFAULT 'TO_MAP',
        locked_by integer,
        mapped_by integer,
        changed_at timestamptz
    );
    CREATE INDEX ON {schema}.tasks USING gist (geometry);
    CREATE INDEX ON {schema}.tasks (project_id, hashint4(number)) WHERE status = 'TO_MAP';
    CREATE INDEX ON {schema}.tasks (project_id, changed_at) WHERE status = 'TO_CHECK'
"""

_CREATE = """
    WITH project AS (
        INSERT INTO {schema}.projects (name, area, created_by)
        VALUES ('Flood', ST_Multi(ST_GeomFromGeoJSON(CAST(%(area)s AS text))), %(user)s) RETURNING id, area
    ), columns AS MATERIALIZED (
        SELECT x, x / {side} * 360 - 180 AS west, (x + 1) / {side} * 360 - 180 AS east
        FROM project, generate_series(floor((ST_XMin(area) + 180) / 360 * {side} + 1e-6)::integer,
                                      floor((ST_XMax(area) + 180) / 360 * {side} - 1e-6)::integer) x
    ), lines AS MATERIALIZED (
        SELECT y, atand(sinh(pi() * (1 - 2 * y / {side}))) AS north,
               atand(sinh(pi() * (1 - 2 * (y + 1) / {side}))) AS south
        FROM project, generate_series(floor((1 - asinh(tand(ST_YMax(area))) / pi()) / 2 * {side} + 1e-6)::integer,
                                      floor((1 - asinh(tand(ST_YMin(area))) / pi()) / 2 * {side} - 1e-6)::integer) y
    ), laid AS (
        INSERT INTO {schema}.tasks (id, project_id, number, geometry, x, y, zoom)
        SELECT task_id(id, number), id, number, ST_Multi(tile), x, y, {zoom} FROM (
            SELECT id, CAST(row_number() OVER (ORDER BY y, x) AS integer) AS number, tile, x, y
            FROM project, lines, columns, ST_MakeEnvelope(west, south, east, north, 4326) tile
            WHERE ST_Intersects(area, tile)
        ) tiles
    )
    SELECT id FROM project
"""

THE_TASK = "id = task_id(%(project)s, %(task)s)"
_DIGIT = "CASE status " + " ".join(f"WHEN '{state}' THEN '{i}'" for i, state in enumerate(TaskState)) + " END"


def pick(schema, kind, locking=""):
    """An expression for the id of the task to lock. Like ours, it follows an index and sorts nothing."""
    free = f"SELECT id FROM {schema}.tasks WHERE project_id = %(project)s AND status = '{MOVES[kind][0]}'"
    if kind == "CHECK":
        return f"({free} AND mapped_by <> %(user)s ORDER BY changed_at DESC LIMIT 1 {locking})"
    first = f"ORDER BY hashint4(number) LIMIT 1 {locking}"
    start = "(SELECT CAST(floor(random() * 2 ^ 32 - 2 ^ 31) AS integer))"
    return f"coalesce(({free} AND hashint4(number) >= {start} {first}), ({free} {first}))"


def holds_no_lock(schema):
    return f"NOT EXISTS (SELECT FROM {schema}.tasks WHERE locked_by = %(user)s)"


def assignments(kind):
    """What an action of this kind sets on its task, apart from history."""
    holder = "%(user)s" if kind in ("MAP", "CHECK") else "NULL"
    credit = ", mapped_by = %(user)s" if kind == "FINISH" else ""
    return f"status = '{MOVES[kind][1]}', locked_by = {holder}, changed_at = clock_timestamp(){credit}"


class Baseline:
    """Offers what `interface.Ours` does. A subclass adds `lock`, `end`, `newest` and the SQL for its history."""

    name: str
    """Also its schema."""
    own_tables: str
    stored_actions: str
    """A query for every action's project, task, kind and place in order."""

    def __init__(self, database):
        self.database = database
        self.stored_tasks = f"{self.name}.tasks"
        self._create = _CREATE.format(schema=self.name, zoom=ZOOM, side=f"{2**ZOOM}::float8")
        self._states = f"""
            SELECT string_agg({_DIGIT}, '') FROM (
                SELECT status FROM {self.name}.tasks
                WHERE id BETWEEN task_id(%(project)s, 1) AND task_id(%(project)s, 2147483647) ORDER BY id
            ) in_order
        """

    async def install(self):
        for statement in f"{_TABLES}; {self.own_tables}".format(schema=self.name).split(";"):
            await self.database.run(text(statement))

    async def create(self, user, area):
        return await self.database.call(self._create, user=user.id, area=orjson.dumps(area).decode())

    async def states(self, user, project):
        return await self.database.call(self._states, project=project)
