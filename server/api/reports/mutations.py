"""Choosing whether one's statistics are public."""

from db.reports import statistics
from server.api.core.context import Info
from server.api.core.declare import doc, object_type
from server.api.core.payloads import Payload, mutation
from server.api.reports.types import OwnStatistics


@object_type
class OwnStatisticsPayload(Payload):
    """The viewer's statistics as the mutation left them."""

    statistics: OwnStatistics | None = doc("Null on a refusal.", default=None)


@object_type
class ReportMutations:
    @mutation
    async def set_public_statistics(self, info: Info, public: bool) -> OwnStatisticsPayload:
        """Leaves every list of contributors, or returns to them, at once. Histories still name who acted."""
        user = info.context.user
        await statistics.set_public_statistics(info.context.db, user, public)
        return OwnStatisticsPayload(statistics=OwnStatistics(user=user.id))
