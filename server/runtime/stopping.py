"""Learning that a server process has to stop."""

import asyncio
import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def told_to_stop() -> Iterator[asyncio.Event]:
    """Uvicorn tells the application only after open responses have ended, and an event stream never would."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def pass_on(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(stopping.set)
        if callable(handler := handlers[signal.Signals(number)]):
            handler(number, frame)

    for number in handlers:
        signal.signal(number, pass_on)
    _stop_with_parent(loop)
    try:
        yield stopping
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _stop_with_parent(loop: asyncio.AbstractEventLoop) -> None:
    """A worker whose supervisor was killed would otherwise keep the port for ever."""
    if parent := multiprocessing.parent_process():

        def stop() -> None:
            loop.remove_reader(parent.sentinel)
            signal.raise_signal(signal.SIGTERM)

        loop.add_reader(parent.sentinel, stop)
