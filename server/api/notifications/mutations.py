"""Marking notifications."""

import strawberry

from db.notifications.notifications import mark_notifications
from server.api.core.context import Info
from server.api.core.declare import object_type
from server.api.core.ids import numbers_of
from server.api.core.payloads import mutation
from server.api.synoptic.types import SynopticPayload


@object_type
class NotificationMutations:
    @mutation
    async def mark_notifications(
        self, info: Info, ids: list[strawberry.ID] | None = None, read: bool = True, project: int | None = None
    ) -> SynopticPayload:
        """Marks these, or by default all, or all of one project, read or unread."""
        db, user = info.context.db, info.context.user
        await mark_notifications(
            db, user, None if ids is None else numbers_of(ids, "Notification", "ids"), read, project
        )
        return SynopticPayload()
