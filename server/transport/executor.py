"""Builds a result in slices, between which other requests run, and within the limit on replies.

The methods that it overrides and calls are private to graphql-core, so pyproject.toml bounds its version. The public
way, a middleware, would add a call to every field, and cannot reach a list's items.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import Any

from graphql import (
    Executor,
    GraphQLInt,
    GraphQLLeafType,
    GraphQLOutputType,
    GraphQLResolveInfo,
    get_named_type,
    get_nullable_type,
)
from graphql.pyutils import Path, gather_with_cancel

from server.api.core.context import Context
from server.runtime.pace import Pace
from server.transport.pricing import item_cost

MAX_REPLY_CHARACTERS = 10_000_000
SLICE_COST = 1_500


class _Slices:
    """The lists at one depth of a result take turns to have their items built.

    Parts that start together share their statements. No more start until they are built, because they would all wake
    at once when the database answers. A part waits only for deeper lists, so none waits for itself.
    """

    def __init__(self, pace: Pace) -> None:
        self.asked = 0
        """The cost of all lists so far. The first slice's worth needs no turn."""
        self._pace = pace
        self._waiting: deque[tuple[asyncio.Future[None], int]] = deque()
        self._unfinished = 0
        self._starting: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def turn(self, cost: int) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append((turn, cost))
        self._go_on()
        try:
            await turn
            yield
        finally:
            self._unfinished -= not turn.cancelled()
            self._go_on()

    def _go_on(self) -> None:
        if self._waiting and not self._unfinished and not self._starting:
            self._starting = asyncio.create_task(self._start_slice())

    async def _start_slice(self) -> None:
        await self._pace.give_way()
        self._starting, room = None, SLICE_COST
        while self._waiting and self._waiting[0][1] <= room:
            turn, cost = self._waiting.popleft()
            if not turn.cancelled():
                turn.set_result(None)
                self._unfinished += 1
                room -= cost


class MeteredExecutor(Executor[Context]):
    characters = 0
    overflowed = False
    _unwanted = False

    def give_up_result(self) -> None:
        """Nobody will read it, so its lists are left unfinished."""
        self._unwanted = True

    @cached_property
    def _slices(self) -> defaultdict[int, _Slices]:
        return defaultdict(partial(_Slices, self.context_value.services.pace))

    @cached_property
    def _item_costs(self) -> dict[tuple[int, ...], int]:
        return {}

    def complete_leaf_value(self, return_type: GraphQLLeafType, result: Any) -> Any:  # type: ignore[override]
        """A price counts fields, not their length, so a long text asked for many times is caught here."""
        if isinstance(result, str):
            # One value may cross the limit, so that the largest area can still be read.
            if self.characters > MAX_REPLY_CHARACTERS:
                self.overflowed = True
                self.give_up_result()
                return ""
            self.characters += len(result)
        return super().complete_leaf_value(return_type, result)

    def complete_iterable_value(
        self,
        item_type: GraphQLOutputType,
        field_details_list: Any,
        info: GraphQLResolveInfo[Context],
        path: Path,
        items: Iterable[Any],
        position_context: Any,
    ) -> Any:
        items = items if isinstance(items, Sequence) else list(items)
        if self._unwanted or not items:
            return []
        if get_nullable_type(item_type) is GraphQLInt and _are_graphql_ints(items):
            return list(items)
        if info.field_nodes[0].selection_set:
            slices = self._slices[sum(isinstance(key, int) for key in path.as_list())]
            slices.asked += len(items) * self._item_cost(item_type, info)
            if slices.asked > SLICE_COST:
                return self._in_slices(slices, items, path, (item_type, field_details_list, info), position_context)
        return super().complete_iterable_value(item_type, field_details_list, info, path, items, position_context)

    def _item_cost(self, item_type: GraphQLOutputType, info: GraphQLResolveInfo[Context]) -> int:
        nodes = tuple(map(id, info.field_nodes))
        if nodes not in self._item_costs:
            cost = item_cost(self.schema, self.fragment_definitions, get_named_type(item_type), info.field_nodes)
            self._item_costs[nodes] = min(cost, SLICE_COST)
        return self._item_costs[nodes]

    async def _in_slices(
        self, slices: _Slices, items: Sequence[Any], path: Path, field: tuple[Any, Any, Any], position: Any
    ) -> list[Any]:
        built: list[Any] = []
        cost = self._item_cost(field[0], field[2])
        while len(built) < len(items) and not self._unwanted:
            count = min(len(items) - len(built), SLICE_COST // cost)
            async with slices.turn(count * cost):
                pending = []
                try:
                    for index, item in enumerate(items[len(built) : len(built) + count], len(built)):
                        if self.complete_list_item_value(item, built, *field, path.add_key(index, None), position):
                            pending.append(index)
                except Exception:
                    self.settle_in_background([built[index] for index in pending])
                    raise
                for index, value in zip(pending, await gather_with_cancel(*(built[n] for n in pending)), strict=True):
                    built[index] = value
        return built


def _are_graphql_ints(items: Sequence[Any]) -> bool:
    """Fifty times as quick as completing each, which matters for the numbers of all of a project's tasks."""
    return set(map(type, items)) == {int} and min(items) >= -(2**31) and max(items) < 2**31
