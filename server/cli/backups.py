"""`mapledger db backup` and `mapledger db restore`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from server.cli.common import Demo, progress_bars
from server.settings import load_settings


def backup(
    file: Annotated[Path, typer.Argument(help="A file that does not exist yet.")],
    demo: Demo = False,
) -> None:
    """Save all data in one file. People can keep working meanwhile."""
    # Imported here, because Alembic is large and the other commands should start quickly.
    from db.admin import backups

    with _shown_progress() as progress:
        saved = backups.back_up(load_settings(demo=demo), file, progress)
    print(f"Saved {saved.rows:,} rows in {file} ({decimal(file.stat().st_size)}).")


def restore(
    file: Annotated[Path, typer.Argument(help="A file from `mapledger db backup`.")],
    demo: Demo = False,
) -> None:
    """Load a backup into a database that has no data."""
    from db.admin import backups

    with _shown_progress() as progress:
        restored = backups.restore(load_settings(demo=demo), file, progress)
    print(f"Restored {restored.rows:,} rows from {file}.")
    if restored.left_out:
        print(f"Left out, as they are not Mapledger's tables: {', '.join(restored.left_out)}.", file=sys.stderr)


@contextmanager
def _shown_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal, and elsewhere a line for each stage."""
    with progress_bars() as bars:
        task = bars.add_task("", visible=False)

        def show(stage: str, done: int, total: int) -> None:
            if bars.disable and stage != bars.tasks[0].description:
                print(f"{stage}...", file=sys.stderr)
            bars.update(task, description=stage, completed=done, total=total, visible=True)

        yield show
