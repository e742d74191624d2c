"""Slow functions of a text, such as parsing it, worked out once and off the event loop."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

T = TypeVar("T")

_CHARACTERS_PER_ENTRY = 200


class TextWork(Generic[T]):
    """Keeps the latest results, for texts of `capacity` characters in all. The key is the text, so none goes stale.

    A text of up to `quick` characters is not worth a thread. The others share one, because each further thread would
    compete with the event loop for the interpreter. Work whose caller is cancelled before its turn is never done.
    """

    def __init__(self, work: Callable[[str], T], *, quick: int, capacity: int) -> None:
        self._work, self._quick, self._room = work, quick, capacity
        self._results: OrderedDict[str, T] = OrderedDict()
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1)

    def at_once(self, text: str) -> T | None:
        """None if it would take long."""
        return self._result(text) if len(text) <= self._quick else self._known(text)

    async def in_thread(self, text: str) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._result, text)

    def _known(self, text: str) -> T | None:
        with self._lock:
            if (result := self._results.get(text)) is not None:
                self._results.move_to_end(text)
            return result

    def _result(self, text: str) -> T:
        if (result := self._known(text)) is None:
            result = self._work(text)
            with self._lock:
                self._results[text] = result
                self._room -= len(text) + _CHARACTERS_PER_ENTRY
                while self._room < 0:
                    self._room += len(self._results.popitem(last=False)[0]) + _CHARACTERS_PER_ENTRY
        return result
