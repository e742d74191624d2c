"""The new tasks that a SPLIT makes."""

import asyncio
from collections.abc import Sequence
from typing import cast

import shapely
from sqlalchemy import LargeBinary, func, select, text

from db.access.rights import no_such_project
from db.core.engine import Runner, Transaction
from db.geometry.tasks.split import Piece, Tile, split_shape
from db.mapping.model import Change, Task
from db.mapping.tables import tasks

_INSERT = text("""
    INSERT INTO tasks (project_id, number, geometry, x, y, zoom, properties, parent_id, depth, born)
    SELECT parent.project_id, totals.tasks + piece.n, ST_GeomFromWKB(piece.shape, 4326),
           piece.x, piece.y, piece.zoom, parent.properties, parent.id, parent.depth + 1, :position
    FROM tasks parent JOIN project_totals totals USING (project_id),
         unnest(CAST(:shapes AS bytea[]), CAST(:xs AS int[]), CAST(:ys AS int[]), CAST(:zooms AS int[]))
             WITH ORDINALITY piece (shape, x, y, zoom, n)
    WHERE parent.id = :parent
""")


async def cut_task(db: Runner, task: Task) -> list[Piece]:
    outline = func.ST_AsBinary(tasks.c.geometry, type_=LargeBinary)
    row = await db.row(select(outline, tasks.c.x, tasks.c.y, tasks.c.zoom).where(tasks.c.id == task.id))
    if row is None:
        raise no_such_project()
    tile = None if row.zoom is None else Tile(row.x, row.y, row.zoom)
    return await asyncio.to_thread(split_shape, cast(shapely.MultiPolygon, shapely.from_wkb(bytes(row[0]))), tile)


async def insert_pieces(transaction: Transaction, split: Change, pieces: Sequence[Piece]) -> None:
    """In the transaction that appended the SPLIT, which holds the end of the log and so the task numbers."""
    await transaction.run(
        _INSERT,
        parent=split.task.id,
        position=split.action.position,
        shapes=[piece.geometry.wkb for piece in pieces],
        xs=[piece.tile and piece.tile.x for piece in pieces],
        ys=[piece.tile and piece.tile.y for piece in pieces],
        zooms=[piece.tile and piece.tile.zoom for piece in pieces],
    )
