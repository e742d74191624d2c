"""The backup file: gzip around a signature, a line of JSON, and each table's rows as COPY writes them."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, TypeAlias

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from db.core.errors import SetupError

_SIGNATURE = b"Mapledger backup, format "
_FORMAT = b"1\n"
_GZIP = b"\x1f\x8b"
_MAX_CONTENTS_BYTES = 2**22
_BUFFER_BYTES = 2**20

Progress: TypeAlias = Callable[[str, int, int], None]
"""Takes the name of a stage, how much of it is done, and its total."""


@dataclass(frozen=True, slots=True)
class SavedTable:
    name: str
    columns: list[str]
    rows: NonNegativeInt


@dataclass(frozen=True, slots=True)
class SavedSequence:
    name: str
    last_value: int
    is_called: bool


@dataclass(frozen=True, slots=True)
class Contents:
    revision: str
    tables: list[SavedTable]
    sequences: list[SavedSequence]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables)


_CONTENTS = TypeAdapter(Contents)


@contextmanager
def writing(file: IO[bytes], contents: Contents) -> Iterator[IO[bytes]]:
    """Gives the stream that takes the rows."""
    # The lowest level keeps up with the database, and so keeps its snapshot short.
    with io.BufferedWriter(gzip.GzipFile("", "wb", 1, file), _BUFFER_BYTES) as stream:
        stream.write(_SIGNATURE + _FORMAT + _CONTENTS.dump_json(contents) + b"\n")
        yield stream


@contextmanager
def reading(file: IO[bytes]) -> Iterator[tuple[Contents, IO[bytes]]]:
    """Gives the contents and the stream of rows, from the file's start."""
    foreign = SetupError("The file is not a Mapledger backup. Give one that `mapledger db backup` wrote.")
    file.seek(0)
    start = file.read(len(_GZIP))
    if start != _GZIP:
        raise foreign if start else SetupError("The file is empty.")
    file.seek(0)
    try:
        with gzip.GzipFile("", "rb", fileobj=file) as unpacked:
            if unpacked.read(len(_SIGNATURE)) != _SIGNATURE:
                raise foreign
            if unpacked.read(len(_FORMAT)) != _FORMAT:
                raise SetupError("The backup has a newer format than this version reads. Upgrade Mapledger.")
            stream = io.BufferedReader(unpacked, _BUFFER_BYTES)
            yield _CONTENTS.validate_json(stream.readline(_MAX_CONTENTS_BYTES)), stream
    except EOFError:
        raise SetupError("The backup is truncated: it ends too early. Copy it again, or use another.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _corrupt(str(error)) from None
    except ValidationError:
        raise _corrupt("its list of contents cannot be read") from None


def checked_contents(file: IO[bytes], progress: Progress) -> Contents:
    """Reads to the checksum at the end, so that damage is never taken for a fault of the database."""
    with reading(file) as (contents, stream):
        rows = 0
        while block := stream.read(_BUFFER_BYTES):
            rows += block.count(b"\n")
            progress("Checking the file", rows, contents.rows)
    if rows != contents.rows:
        raise _corrupt(f"it lists {contents.rows:,} rows, but holds {rows:,}")
    return contents


def _corrupt(cause: str) -> SetupError:
    return SetupError(f"The backup is corrupt: {cause}. Copy it again, or use another.")
