"""The automatic checks: pure functions that give a reason in words, or None.

A reason holds no name and no user's text, so erasing never has to touch it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from db.mapping.kinds import ActionKind


class FlagRule(StrEnum):
    FAST_FINISH = "FAST_FINISH"
    FAST_APPROVAL = "FAST_APPROVAL"
    SENT_BACK_OFTEN = "SENT_BACK_OFTEN"


@dataclass(frozen=True, slots=True)
class Facts:
    """What was known of a FINISH, GOOD or BAD when it was appended."""

    position: int
    task_id: int
    kind: ActionKind
    mapper: int | None
    seconds: float | None
    """Its author's time on the task since the outcome before. None if the log has no lock of theirs for it."""
    times_sent_back: int
    """Including this action, and without what had been undone."""


@dataclass(frozen=True, slots=True)
class Rule:
    check: Callable[[Facts, int], str | None]
    default: int
    """It holds for past actions too, so a release that changes it has to rebuild the flags."""


def fast_finish(facts: Facts, seconds: int) -> str | None:
    if facts.kind is ActionKind.FINISH and facts.seconds is not None and facts.seconds < seconds:
        return f"Finished after {_count(facts.seconds, 'second')} of mapping. The threshold is {seconds:,}."
    return None


def fast_approval(facts: Facts, seconds: int) -> str | None:
    if facts.kind is ActionKind.GOOD and facts.seconds is not None and facts.seconds < seconds:
        return f"Approved after {_count(facts.seconds, 'second')} of checking per task. The threshold is {seconds:,}."
    return None


def sent_back_often(facts: Facts, times: int) -> str | None:
    if facts.kind is ActionKind.BAD and facts.times_sent_back >= times:
        return f"Sent back {_count(facts.times_sent_back, 'time')}. The threshold is {times:,}."
    return None


RULES = {
    FlagRule.FAST_FINISH: Rule(fast_finish, 30),
    FlagRule.FAST_APPROVAL: Rule(fast_approval, 10),
    FlagRule.SENT_BACK_OFTEN: Rule(sent_back_often, 3),
}


def _count(amount: float, unit: str) -> str:
    whole = int(amount)
    return f"{whole:,} {unit}{'' if whole == 1 else 's'}"
