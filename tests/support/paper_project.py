"""A project on paper: the product's rules decide, and a plain list stands in for the log. It needs no database."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from db import ActionKind, Task, TaskState
from db.access.rights import ProjectStatus, Rights, Role
from db.mapping import rules
from db.mapping.model import Lock, Outcome
from db.mapping.rules import Participant, Request

USERS = {"ann": 1, "bob": 2, "cy": 3, "boss": 4}
_PICKS = {"MAP_RANDOM": ActionKind.MAP, "CHECK_RECENT": ActionKind.CHECK}
_BULK = {"GOOD": TaskState.DONE, "RESET": TaskState.TO_MAP}


class PaperProject:
    """Takes the same words as a Scene, and has the same people."""

    def __init__(self, history=""):
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.tasks = {n: Task(n, 1, n, TaskState.TO_MAP, TaskState.TO_MAP, 0) for n in (1, 2, 3, 4)}
        self.standing = {n: [] for n in self.tasks}
        self.position = 0
        for request in filter(None, history.split(", ")):
            name, *words = request.split()
            if words[0] == "ALL":
                self._evolve(USERS[name], rules.Step(1, ActionKind.SET_STATE, _BULK[words[1]], None))
            else:
                self._evolve(USERS[name], self.decide(request))

    def participant(self, name):
        role = {"cy": Role.CHECKER, "boss": Role.MANAGER}.get(name)
        rights = Rights(
            role, bool(role), name == "boss", bool(role), True, True, True, ProjectStatus.PUBLISHED, None, None
        )
        holds = any(task.lock and task.lock.holder == USERS[name] for task in self.tasks.values())
        return Participant(USERS[name], rights, 3_600, False, holds, self.now)

    def decide(self, request):
        name, verb, *number = request.split()
        if verb in _PICKS:
            return rules.decide_pick(_PICKS[verb], self.participant(name))
        task = self.tasks[int(*number or [1])]
        return rules.decide(Request(ActionKind(verb), task.number), task, self.participant(name))

    def _evolve(self, user, step):
        self.position += 1
        at, self.now = self.now, self.now + timedelta(seconds=1)
        if step.state is None:
            return
        task, standing = self.tasks[step.task], self.standing[step.task]
        lock = None
        if step.hold_seconds:
            lock = replace(
                task.lock or Lock(user, at, at, self.position), expires_at=at + timedelta(seconds=step.hold_seconds)
            )
        if step.undoes:
            standing.pop()
        elif step.kind in ("FINISH", "UNMAPPABLE", "GOOD", "BAD", "SET_STATE"):
            standing.append(Outcome(self.position, step.kind, user, task.resting_state))
        self.tasks[step.task] = replace(
            task,
            state=step.state,
            resting_state=task.resting_state if lock else step.state,
            position=self.position,
            lock=lock,
            outcome=standing[-1] if standing else None,
            mapped_by=next((each.by for each in standing[::-1] if each.kind in ("FINISH", "UNMAPPABLE")), None),
        )
