"""A zip, read within bounds. The names in it are never used as paths."""

import io
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from db.core.words import say
from db.geometry.area import invalid_area, oversized_area, shown

MAX_ENTRIES = 10_000
MAX_UNPACKED_BYTES = 250 * 2**20

# The letters alone could be the title of a text file, such as Pakistan's code.
ZIP = (b"PK\x03", b"PK\x05", b"PK\x07", b"PK00")
ARCHIVES = (".zip", ".kmz", ".7z", ".rar", ".tar", ".gz", ".tgz")


class Archive:
    def __init__(self, content: bytes) -> None:
        with _unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        if len(self._zip.infolist()) > MAX_ENTRIES:
            raise oversized_area(
                say("zip_too_many_entries", "The zip has more than {most:,} entries.", most=MAX_ENTRIES)
            )
        self._entries: dict[str, zipfile.ZipInfo] = {}
        for entry in self._zip.infolist():
            path = PurePosixPath(entry.filename.replace("\\", "/"))
            if not (entry.filename.endswith("/") or "__MACOSX" in path.parts or path.name.startswith("._")):
                earlier = self._entries.setdefault(entry.filename.lower(), entry)
                if earlier.CRC != entry.CRC:
                    raise invalid_area(
                        say(
                            "zip_name_twice",
                            "The zip holds two different files called {name}.",
                            name=shown(entry.filename),
                        )
                    )
        # Passing over one could leave out a part of the area.
        for name in self.names(*ARCHIVES):
            raise invalid_area(
                say(
                    "zip_holds_archive",
                    "The zip holds another archive, {name}. Unpack that one first.",
                    name=shown(name),
                )
            )
        self._unpacked = 0

    def names(self, *suffixes: str) -> list[str]:
        return [entry.filename for name, entry in self._entries.items() if name.endswith(suffixes)]

    def beside(self, name: str, suffix: str) -> bytes:
        """The file with the same stem, which is empty if it is missing."""
        other = name.rpartition(".")[0] + suffix
        return self.read(other) if other.lower() in self._entries else b""

    def read(self, name: str) -> bytes:
        entry = self._entries[name.lower()]
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise invalid_area(say("zip_holds_link", "The zip holds a symbolic link in place of a file."))
        if entry.flag_bits & 1:
            raise invalid_area(say("zip_has_password", "The zip is protected by a password."))
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise invalid_area(
                say(
                    "zip_unusual_compression",
                    "The zip uses an unusual compression. Pack it again with the usual one, Deflate.",
                )
            )
        self._unpacked += entry.file_size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise oversized_area(
                say(
                    "zip_unpacks_too_large", "The zip unpacks to more than {most} MB.", most=MAX_UNPACKED_BYTES // 2**20
                )
            )
        with _unpacking(), self._zip.open(entry) as file:
            # With a size, no more than that is inflated, whatever the entry really holds.
            return file.read(entry.file_size + 1)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise invalid_area(
            say("zip_damaged", "The zip is damaged or incomplete: {detail}.", detail=shown(str(error)))
        ) from error
