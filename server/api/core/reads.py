"""Reads that batch themselves: all keys that one operation wants of one function make one call."""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeAlias

MOST_KEYS = 1_000
"""In one call, because its rows become records without a break."""

Read: TypeAlias = Callable[..., Awaitable[Mapping[Any, Any]]]


class Waiting(list[Any]):
    """The executor's jobs that wait for one key. A resolver awaits this to be set aside."""

    def __await__(self) -> Generator["Waiting", None, None]:
        yield self


class Later:
    """An item of a list that has yet to be read. The executor batches the reads of all such items."""

    def __init__(self, resolve: Callable[[], Awaitable[Any]]) -> None:
        self._resolve = resolve

    def __await__(self) -> Generator[Any, Any, Any]:
        return (yield from self._resolve().__await__())


class _Batch:
    __slots__ = ("arguments", "failed", "found", "most_keys", "read", "wanted")

    def __init__(self, read: Read, arguments: Sequence[object], most_keys: int) -> None:
        self.read, self.arguments, self.most_keys = read, arguments, most_keys
        self.found: dict[Hashable, Any] = {}
        self.failed: dict[Hashable, Exception] = {}
        self.wanted: dict[Hashable, Waiting] = {}


class Reads:
    def __init__(self, run: Callable[..., Awaitable[Mapping[Any, Any]]], last: Read) -> None:
        """`last` is put off for as long as possible, because many other reads lead to it."""
        self._run, self._last = run, last
        self._batches: dict[Hashable, _Batch] = {}
        self._due: dict[_Batch, None] = {}
        self._executing: asyncio.Task[Any] | None = None

    @contextmanager
    def batched(self) -> Iterator[None]:
        """For the executor. Outside this block, and in any other task, nobody would come back for a resolver."""
        self._executing = asyncio.current_task()
        try:
            yield
        finally:
            self._executing = None
            self._due.clear()
            self._batches.clear()

    async def find(self, read: Read, arguments: Sequence[object], key: Hashable, most_keys: int = MOST_KEYS) -> Any:
        batch = self._batch(read, arguments, most_keys)
        if key not in batch.found:
            if asyncio.current_task() is not self._executing:
                await self._read(batch, [key])
            else:
                self._due[batch] = None
                await batch.wanted.setdefault(key, Waiting())
        if batch.failed and key in batch.failed:
            raise batch.failed[key]
        return batch.found[key]

    def expect(self, read: Read, keys: Iterable[Hashable]) -> None:
        """For a resolver that will ask for these one after another. `read` takes no other arguments."""
        batch = self._batch(read, (), MOST_KEYS)
        for key in keys:
            batch.wanted.setdefault(key, Waiting())

    def know(self, read: Read, found: Mapping[Any, Any]) -> None:
        """Saves asking `read`, which takes no other arguments, for what has come along with something else."""
        self._batch(read, (), MOST_KEYS).found.update(found)

    async def read_next(self) -> list[Any]:
        """Makes the call that has been due longest, and gives the jobs that can go on. With none due, none."""
        if not self._due:
            return []
        batch = next((each for each in self._due if each.read is not self._last), None) or next(iter(self._due))
        keys = list(islice(batch.wanted, batch.most_keys))
        await self._read(batch, [key for key in keys if key not in batch.found])
        jobs = [job for key in keys for job in batch.wanted.pop(key)]
        if not batch.wanted:
            del self._due[batch]
        return jobs

    def forget(self) -> None:
        self._batches.clear()

    def _batch(self, read: Read, arguments: Sequence[object], most_keys: int) -> _Batch:
        batch = self._batches.get((read, arguments))
        return batch or self._batches.setdefault((read, arguments), _Batch(read, arguments, most_keys))

    async def _read(self, batch: _Batch, keys: list[Hashable]) -> None:
        found: Mapping[Any, Any] = {}
        try:
            if keys:
                found = await self._run(batch.read, batch.arguments, keys)
        except Exception as error:
            batch.failed |= dict.fromkeys(keys, error)
        batch.found |= {key: found.get(key) for key in keys}
