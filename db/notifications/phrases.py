"""The words of notifications. They hold task numbers, and never a name or a user's text."""

from collections.abc import Iterable, Sequence

from db.mapping.kinds import ActionKind

NAMED_TASKS = 10

DEEDS = {
    ActionKind.MAP: "began to map {}",
    ActionKind.FINISH: "finished {}",
    ActionKind.CHECK: "began to check {}",
    ActionKind.GOOD: "approved {}",
    ActionKind.BAD: "sent back {}",
    ActionKind.RELEASE: "released {}",
    ActionKind.EXTEND: "extended the lock on {}",
    ActionKind.EXPIRE: "ended the expired lock on {}",
    ActionKind.UNMAPPABLE: "marked {} as unmappable",
    ActionKind.SPLIT: "split {}",
    ActionKind.UNDO: "undid an action on {}",
    ActionKind.COMMENT: "commented on {}",
    ActionKind.SET_STATE: "changed the state of {}",
}


def tasks_phrase(numbers: Iterable[int], total: int | None = None) -> str:
    """`total` counts all the tasks, where `numbers` are only some of them."""
    known = sorted(set(numbers))
    words = [str(number) for number in known[:NAMED_TASKS]]
    if more := (total or len(known)) - len(words):
        words.append(f"{more:,} more")
    return f"task {words[0]}" if len(words) == 1 else f"tasks {', '.join(words[:-1])} and {words[-1]}"


def sentence(clauses: Sequence[str]) -> str:
    *others, last = clauses
    return f"{', '.join(others)}, and {last}." if others else f"{last}."
