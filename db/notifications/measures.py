"""The measures of progress that triggers, webhooks and notifications name."""

from enum import StrEnum

from db.core.errors import ErrorCode, Refusal
from db.core.words import say
from db.mapping.progress import Progress


class ProgressMeasure(StrEnum):
    MAPPED = "MAPPED"
    DONE = "DONE"

    def counted(self, progress: Progress) -> int:
        return progress.mapped if self is ProgressMeasure.MAPPED else progress.done


def require_percentage(percent: int, field: str) -> None:
    if not 1 <= percent <= 100:
        cause = say("percentage_out_of_range", "The percentage must be from 1 to 100.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, field)
