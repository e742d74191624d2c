"""A notification is stored as a key and its parameters, and worded when it is read. docs/notifications.md lists them.

Parameters hold task numbers and figures, and never a name or a user's text, so erasing need not touch them.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypedDict

from db.mapping.kinds import KINDS, ActionKind
from db.reports.flags.rules import FlagRule, reason_for

NAMED_TASKS = 10

Parameters: TypeAlias = Mapping[str, Any]


class Tasks(TypedDict):
    numbers: list[int]
    """The lowest few."""
    count: int


def some_tasks(numbers: Iterable[int], count: int | None = None) -> Tasks:
    """`count` is that of all the tasks, where `numbers` are only some of them."""
    known = sorted(set(numbers))
    return {"numbers": known[:NAMED_TASKS], "count": count or len(known)}


def in_english(key: str, parameters: Parameters, actor: str | None) -> str:
    """`actor` is None where the server acted."""
    return _ENGLISH[key](actor or "The server", parameters)


def _tasks(tasks: Parameters) -> str:
    words = [str(number) for number in tasks["numbers"]]
    if more := tasks["count"] - len(words):
        words.append(f"{more:,} more")
    return f"task {words[0]}" if len(words) == 1 else f"tasks {', '.join(words[:-1])} and {words[-1]}"


def _acted(actor: str, facts: Parameters) -> str:
    actions = facts["actions"]
    clauses = [KINDS[ActionKind(each["kind"])].wording.format(tasks=_tasks(each["tasks"])) for each in actions]
    if mentions := facts["mentions"]:
        already_named = mentions["count"] == 1 and [each["tasks"] for each in actions] == [mentions]
        clauses.append("mentioned you" if already_named else f"mentioned you on {_tasks(mentions)}")
    for reached in facts["reached"]:
        clauses.append(f"took the project to at least {reached['percent']}% {reached['measure'].lower()}")
    *others, last = clauses
    return f"{actor} {', '.join(others)}, and {last}." if others else f"{actor} {last}."


def _flagged(_: str, facts: Parameters) -> str:
    reasons = (reason_for(FlagRule(each["rule"]), each["parameters"]) for each in facts["reasons"])
    return " ".join([f"An automatic check flagged {_tasks(facts['tasks'])}.", *reasons])


_ENGLISH: dict[str, Callable[[str, Parameters], str]] = {
    "acted": _acted,
    "flagged": _flagged,
    "mentioned_in_post": lambda actor, _: f"{actor} mentioned you in a post.",
    "asked_to_join": lambda actor, facts: f"{actor} asked to join as a {facts['role'].lower()}.",
    "join_accepted": lambda actor, _: f"{actor} accepted your request to join.",
    "join_declined": lambda actor, _: f"{actor} declined your request to join.",
}
