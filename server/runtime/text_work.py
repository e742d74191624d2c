"""Slow functions of a text, such as parsing it, worked out once and off the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

_CHARACTERS_PER_ENTRY = 200


class TextWork(Generic[T]):
    """Keeps the latest results, for texts of `capacity` characters in all. The key is the text, so none goes stale.

    A text of up to `quick` characters is not worth a thread. The others share one, because each further thread would
    compete with the event loop for the interpreter. Work whose caller is cancelled before its turn is never done.
    """

    def __init__(self, work: Callable[[str], T], *, quick: int, capacity: int) -> None:
        self._work, self._quick = work, quick
        self._results: LRUCache[str, tuple[T, int]] = LRUCache(capacity, lambda kept: kept[1])
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1)

    def at_once(self, text: str) -> T | None:
        """None if it would take long."""
        return self._result(text) if len(text) <= self._quick else self._known(text)

    async def in_thread(self, text: str) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._result, text)

    def _known(self, text: str) -> T | None:
        with self._lock:
            kept = self._results.get(text)
        return kept[0] if kept else None

    def _result(self, text: str) -> T:
        if (result := self._known(text)) is None:
            result = self._work(text)
            # The cache refuses what it could never hold.
            with self._lock, suppress(ValueError):
                self._results[text] = result, len(text) + _CHARACTERS_PER_ENTRY
        return result
