"""File locks. The kernel drops them when their last holder dies, so they are never stale."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def open_lock(path: Path) -> BinaryIO:
    return path.open("ab")


@contextmanager
def locked(file: BinaryIO, *, shared: bool = False) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)


def is_held(file: BinaryIO) -> bool:
    """Whether the file is locked through any other opening of it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(file, fcntl.LOCK_UN)
    return False


@contextmanager
def inheritable_lock(path: Path) -> Iterator[int]:
    """A locked descriptor. Children that are given it keep the lock until the last of them ends."""
    with open_lock(path) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file.fileno()
