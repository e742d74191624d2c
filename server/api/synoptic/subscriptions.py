"""Watching the summary live."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from server.api.core.context import Info
from server.api.core.declare import object_type, subscription
from server.api.synoptic.types import Synoptic, SynopticOrder, view_of


@object_type
class SynopticSubscriptions:
    @subscription
    async def synoptic(
        self,
        info: Info,
        project: int | None = None,
        order_by: list[SynopticOrder] | None = None,
        include_hidden: bool = False,
    ) -> AsyncGenerator[Synoptic, None]:
        """The viewer's summary now, and again whenever it changes."""
        view, last = view_of(info, project, order_by, include_hidden), None
        watching = info.context.services.summaries.watch(info.context.signed_in, wants_rows=view.notice is None)
        async with aclosing(watching):
            async for summary in watching:
                if (rows := view.rows(summary)) != last:
                    last = rows
                    yield Synoptic.of(view, rows)
