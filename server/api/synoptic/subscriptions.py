"""Watching the summary live."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import strawberry

from server.api.core.context import Info
from server.api.core.declare import object_type, subscription
from server.api.synoptic.types import Synoptic, SynopticOrder, view_of
from server.live.gate import Watcher


@object_type
class SynopticSubscriptions:
    @subscription
    @staticmethod
    async def synoptic(
        watcher: strawberry.Parent[Watcher],
        info: Info,
        project: int | None = None,
        order_by: list[SynopticOrder] | None = None,
        include_hidden: bool = False,
    ) -> AsyncGenerator[Synoptic, None]:
        """The viewer's summary now, and again whenever it changes."""
        view = view_of(info, project, order_by, include_hidden)
        watching = info.context.services.summaries.watch(watcher, info.context.signed_in, view)
        async with aclosing(watching):
            async for rows in watching:
                yield Synoptic.of(view, rows)
