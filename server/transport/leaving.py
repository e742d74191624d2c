"""Stopping the work for an HTTP client that has gone."""

import asyncio
from collections.abc import Callable
from types import TracebackType

from starlette.requests import ClientDisconnect
from starlette.types import Receive

# Most requests are answered sooner, and so cost a timer and no task.
_UNWATCHED_SECONDS = 0.05


async def disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class WhileConnected:
    """When the client goes, calls `gone`. With `cancel`, the block then ends at once, in ClientDisconnect."""

    def __init__(self, receive: Receive, gone: Callable[[], None], *, cancel: bool) -> None:
        self._receive, self._gone, self._cancel = receive, gone, cancel
        self._cancelled = False

    def __enter__(self) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._task = task
        self._watch: asyncio.Handle | asyncio.Task[None] = task.get_loop().call_later(_UNWATCHED_SECONDS, self._start)

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self._watch.cancel()
        if self._cancelled and not self._task.uncancel():
            raise ClientDisconnect from None

    def _start(self) -> None:
        self._watch = asyncio.create_task(self._wait())

    async def _wait(self) -> None:
        await disconnected(self._receive)
        self._gone()
        self._cancelled = self._cancel and self._task.cancel()
