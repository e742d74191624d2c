"""The workflow once more, small and in memory. It shares no code with the product."""

from collections import namedtuple
from dataclasses import dataclass, field

KINDS = ["MAP", "FINISH", "CHECK", "GOOD", "BAD", "RELEASE", "EXTEND", "UNMAPPABLE", "SPLIT", "UNDO", "COMMENT"]
Word = namedtuple("Word", "kind by state")


@dataclass
class ModelTask:
    depth: int = 0
    standing: list = field(default_factory=list)
    """A stack of outcomes, from which UNDO pops."""
    holder: str | None = None
    overdue: bool = False
    split: bool = False

    @property
    def last(self):
        return self.standing[-1] if self.standing else Word(None, None, "TO_MAP")

    @property
    def resting(self):
        return "SPLIT" if self.split else self.last.state

    @property
    def state(self):
        if self.holder:
            return "LOCKED_FOR_MAPPING" if self.resting == "TO_MAP" else "LOCKED_FOR_CHECKING"
        return self.resting

    @property
    def mapper(self):
        last = next((word for word in self.standing[::-1] if word.kind in ("FINISH", "UNMAPPABLE", "RESET")), None)
        return last.by if last and last.kind != "RESET" else None

    @property
    def checker(self):
        return self.last.by if self.last.kind in ("GOOD", "BAD") else None

    def unlock(self):
        self.holder, self.overdue = None, False

    def settle(self, kind, by, state):
        self.standing.append(Word(kind, by, state))
        self.unlock()


class Model:
    def __init__(self, count):
        self.tasks = {number: ModelTask() for number in range(1, count + 1)}

    def allows(self, user, kind, number):
        task = self.tasks[number]
        holder = None if task.overdue else task.holder
        idle = not any(other.holder == user and not other.overdue for other in self.tasks.values())
        match kind:
            case "COMMENT":
                return True
            case "MAP":
                return idle and not holder and task.resting == "TO_MAP"
            case "CHECK":
                waits = task.resting in ("TO_CHECK", "UNMAPPABLE") and task.last.kind != "GOOD"
                return idle and not holder and waits and task.mapper != user
            case "UNDO":
                undoable = task.resting != "SPLIT" and (task.resting != "TO_MAP" or task.last.kind == "BAD")
                return not holder and undoable and user in (task.last.by, "cy", "boss")
            case "RELEASE":
                return holder is not None and user in (holder, "boss")
        mapping = task.resting == "TO_MAP"
        fits = {"FINISH": mapping, "UNMAPPABLE": mapping, "GOOD": not mapping, "BAD": not mapping}
        return holder == user and (fits | {"EXTEND": True, "SPLIT": task.depth < 4})[kind]

    def apply(self, user, kind, number):
        task = self.tasks[number]
        match kind:
            case "MAP" | "CHECK":
                task.holder = user
            case "RELEASE":
                task.unlock()
            case "UNDO":
                task.standing.pop()
            case "SPLIT":
                task.split = True
                task.unlock()
                self.tasks |= {len(self.tasks) + n: ModelTask(task.depth + 1) for n in (1, 2, 3, 4)}
            case "FINISH" | "UNMAPPABLE" | "GOOD" | "BAD":
                accepted = "UNMAPPABLE" if task.resting == "UNMAPPABLE" else "DONE"
                after = {"FINISH": "TO_CHECK", "UNMAPPABLE": "UNMAPPABLE", "GOOD": accepted, "BAD": "TO_MAP"}
                task.settle(kind, user, after[kind])

    def expire_met(self, user, named):
        """A request meets its user's locks and those on the tasks that it names. A pick meets all."""
        for number, task in self.tasks.items():
            if task.overdue and (task.holder == user or number in named or not named):
                task.unlock()

    def change_all(self, change):
        def target(task):
            if change == "RESET":
                return (
                    task.state not in ("TO_MAP", "SPLIT") or (not task.split and task.last.kind == "BAD")
                ) and "TO_MAP"
            return {
                "MAPPED": {"TO_MAP": "TO_CHECK"},
                "GOOD": {"TO_CHECK": "DONE"},
                "BAD": {"TO_CHECK": "TO_MAP", "DONE": "TO_MAP"},
            }[change].get(task.resting)

        return self._set_states(target, resets=change == "RESET")

    def revert(self, user):
        """For a user who can undo only their own work."""

        def target(task):
            others = [word.state for word in task.standing if word.by != user]
            state = others[-1] if others and task.mapper != user else "TO_MAP"
            stale = state != task.resting or task.holder == user or task.last[:2] == ("GOOD", user)
            return stale and not task.split and state

        return self._set_states(target)

    def _set_states(self, target, resets=True):
        moves = [(task, state) for task in self.tasks.values() if (state := target(task))]
        for task, state in moves:
            task.settle("RESET" if resets and state == "TO_MAP" else "SET_STATE", "boss", state)
        return len(moves)
