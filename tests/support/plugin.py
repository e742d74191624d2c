"""Jobs that note what they do, for the tests and benchmarks to install as a package would."""

import asyncio

from sqlalchemy import text

from jobs.declare import Module, QueueTask
from tests.support.paths import CHECKOUT

NOTES = text("CREATE TABLE notes (id serial, note text, at timestamptz DEFAULT clock_timestamp())")
_NOTE = text("INSERT INTO notes (note) SELECT unnest(CAST(:notes AS text[]))")


async def notes(database):
    return await database.values(text("SELECT note FROM notes ORDER BY id"))


async def _note_records(transaction, batch):
    await transaction.run(_NOTE, notes=[str(work.record_id) for work in batch])
    for work in batch:
        if work.params == "poison":
            raise ValueError(f"Cannot digest {work.record_id}\0")
        if work.params == "hang once" and work.attempt == 1:
            await asyncio.sleep(100)


async def _nothing(transaction, batch):
    pass


async def _tick(db, settings):
    return await db.run(_NOTE, notes=["tick"])


async def _fail(db, settings):
    raise RuntimeError("Out of order")


JOBS = [
    QueueTask("note", _note_records),
    QueueTask("nothing", _nothing),
    Module("ticker", "off", _tick),
    Module("broken", "off", _fail),
]


def install(folder, target="tests.support.plugin:JOBS"):
    """The PYTHONPATH under which a process finds the entry point."""
    info = folder / "plugin-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[mapledger.jobs]\nplugin = {target}\n")
    return f"{folder}:{CHECKOUT}"
