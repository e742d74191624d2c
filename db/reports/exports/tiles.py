"""Vector tiles of tasks, for projects that have passed the access rule."""

import hashlib
from dataclasses import dataclass

from sqlalchemy import TextClause, text

from db.access.rights import no_such_project
from db.core.engine import AnyRow, Runner
from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from db.geometry.tiles import Tile, north_edge, west_edge

LAYER = "tasks"
MAX_ZOOM = 22
EXTENT = 4_096
_BUFFER = 64

_TIME = "SELECT extract(epoch FROM at) FROM actions WHERE project_id = :project AND position ="
# Shapes change only when tasks are added. After a restore the same counts can come again, but not the same times.
_CHANGED = {
    True: f"totals.position, ({_TIME} totals.position)",
    False: f"totals.tasks, ({_TIME} (SELECT born FROM tasks WHERE id = task_id(:project, totals.tasks)))",
}

# The best plan depends on how much of the project a tile holds. One tile gets one core.
_PLANNING = text("""
    SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true),
           set_config('max_parallel_workers_per_gather', '0', true)
""")

# Web Mercator has no place for the poles.
_PROJECTED = """ST_Transform(CASE WHEN geometry @ ST_MakeEnvelope(-181, -86, 181, 86, 4326) THEN geometry
                                  ELSE ST_ClipByBox2D(geometry, ST_MakeEnvelope(-181, -86, 181, 86, 4326)) END, 3857)"""
_BOUNDS = "ST_MakeEnvelope(:west, :south, :east, :north, 4326)"


def _column(longitude: str) -> str:
    return f"(({longitude} + 180) / 360 * 2 ^ :z - :x) * {EXTENT}"


def _row(latitude: str) -> str:
    return f"((1 - asinh(tan(radians({latitude}))) / pi()) / 2 * 2 ^ :z - :y) * {EXTENT}"


# Most tasks are squares of a grid. Their corners are all that has to be projected, which takes half the time.
_IS_BOX = f"""geometry @ {_BOUNDS} AND ST_NPoints(geometry) = 5
    AND ST_Area(geometry) > (1 - 1e-9) * (east - west) * (north - south)"""
# It is at least one unit wide and high, and is wound as the format asks.
_BOX = f"""(
    SELECT ST_MakeEnvelope(greatest(x + 1, round({_column("east")})), y, x, greatest(y + 1, round({_row("south")})))
    FROM (
        SELECT least(round({_column("west")}), {EXTENT - 1}) AS x, least(round({_row("north")}), {EXTENT - 1}) AS y
        OFFSET 0
    ) corner
)"""
# ST_AsMVTGeom drops what is narrower than a unit of the tile. Such a task gets the unit at one of its corners.
_DOT = f"""(
    SELECT ST_MakeEnvelope(x + 1, y, x, y + 1) FROM (
        SELECT least(floor({_column("ST_X(corner)")}), {EXTENT - 1}) AS x,
               least(floor({_row("ST_Y(corner)")}), {EXTENT - 1}) AS y
        FROM (
            SELECT ST_StartPoint(CASE WHEN geometry @ {_BOUNDS} THEN geometry ELSE ST_CollectionExtract(
                ST_Intersection(geometry, ST_Expand({_BOUNDS}, -1e-9)), 3
            ) END) AS corner OFFSET 0
        ) inside WHERE NOT ST_IsEmpty(corner)
    ) unit
)"""


def _tile_sql(with_state: bool) -> str:
    # Each OFFSET makes what is before it be worked out only once.
    return f"""
        SELECT ST_AsMVT(feature, '{LAYER}', {EXTENT}, 'shape', 'id') FROM (
            SELECT number AS id, number, {"CAST(state AS text) AS state," if with_state else ""} priority,
                CASE WHEN {_IS_BOX} THEN {_BOX} ELSE coalesce(
                    ST_AsMVTGeom({_PROJECTED}, ST_TileEnvelope(:z, :x, :y), {EXTENT}, {_BUFFER}), {_DOT}
                ) END AS shape
            FROM (
                SELECT *, ST_XMin(box) AS west, ST_YMin(box) AS south, ST_XMax(box) AS east, ST_YMax(box) AS north
                FROM (
                    SELECT t.number, state, priority, geometry, Box3D(geometry) AS box
                    FROM tasks t JOIN task_heads h ON h.task_id = t.id
                    WHERE is_task_of(t.id, :project) AND is_task_of(h.task_id, :project) AND state <> 'SPLIT'
                      AND geometry && ST_Expand({_BOUNDS}, :margin)
                    ORDER BY t.id OFFSET 0
                ) boxed OFFSET 0
            ) task
        ) feature
    """


def _with_version(with_state: bool, tile: str = "NULL") -> TextClause:
    return text(f"""
        SELECT concat_ws(' ', id, extract(epoch FROM created_at), md5(ST_AsBinary(priority_area)),
                         {_CHANGED[with_state]}), ({tile})
        FROM projects JOIN project_totals totals ON project_id = id WHERE id = :project
    """)


_VERSIONS = {with_state: _with_version(with_state) for with_state in (False, True)}
_TILES = {with_state: _with_version(with_state, _tile_sql(with_state)) for with_state in (False, True)}


@dataclass(frozen=True, slots=True)
class VectorTile:
    version: str
    data: bytes


async def tiles_version(db: Runner, project: int, with_state: bool) -> str:
    """Changes whenever any of the project's tiles may have."""
    return _version(await db.value(_VERSIONS[with_state], project=project), with_state)


def _version(facts: str | None, with_state: bool) -> str:
    if facts is None:
        raise no_such_project()
    # With the statement, a release that draws tiles anew voids the old ones.
    return hashlib.sha256((facts + _TILES[with_state].text).encode()).hexdigest()[:24]


def checked_tile(zoom: int, x: int, y: int) -> Tile:
    if not (0 <= zoom <= MAX_ZOOM and 0 <= x < 2**zoom and 0 <= y < 2**zoom):
        cause = say(
            "no_such_tile", "There is no such tile: z runs to {most}, and x and y stay below 2^z.", most=MAX_ZOOM
        )
        raise Refusal(ErrorCode.NOT_FOUND, cause)
    return Tile(x, y, zoom)


async def build_tile(db: Runner, project: int, with_state: bool, tile: Tile) -> VectorTile:
    west, east = west_edge([tile.x, tile.x + 1], tile.zoom).tolist()
    north, south = north_edge([tile.y, tile.y + 1], tile.zoom).tolist()
    place = {"z": tile.zoom, "x": tile.x, "y": tile.y, "west": west, "south": south, "east": east, "north": north}
    margin = (east - west) * _BUFFER / EXTENT

    async def draw(transaction: Runner) -> AnyRow | None:
        await transaction.run(_PLANNING)
        return await transaction.row(_TILES[with_state], project=project, margin=margin, **place)

    facts, data = await db.heavy.together(draw) or (None, b"")
    return VectorTile(_version(facts, with_state), data)
