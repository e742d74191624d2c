"""One event's results, so that each distinct selection is executed once however many subscribe to it."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeAlias

Rendering: TypeAlias = tuple[str, bool]
"""The JSON, and whether making it asked who the viewer is."""


class Frames:
    def __init__(self) -> None:
        self._shared: dict[Hashable, str] = {}
        self._first: dict[Hashable, tuple[int | None, asyncio.Task[Rendering]]] = {}

    def ready(self, selection: Hashable) -> str | None:
        return self._shared.get(selection)

    async def settle(self, seconds: float) -> None:
        """Waits for the frames that are being made, but no longer than this."""
        if self._first:
            await asyncio.wait([rendering for _, rendering in self._first.values()], timeout=seconds)

    async def render(
        self, selection: Hashable, token: int | None, execute: Callable[[], Coroutine[Any, Any, Rendering]]
    ) -> str:
        if selection not in self._first:
            self._first[selection] = token, asyncio.create_task(execute())
        first_token, rendering = self._first[selection]
        # Shielded, because others wait for it too when this subscriber leaves.
        frame, personal = await asyncio.shield(rendering)
        if not personal:
            self._shared[selection] = frame
        elif token != first_token:
            frame, _ = await execute()
        return frame
