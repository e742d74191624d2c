"""What this process last saw of each user in each project, so that the commonest requests need no read.

It may be out of date, so it only ever proposes. `append_proposals` checks all that such a proposal rests on: the
project's revision, which every change of rights or settings raises, the user's row, their locks, the task's position
and deadline, and the retry key.
"""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from db.core.engine import Database
from db.mapping.kinds import ActionKind, Trait, kinds_with
from db.mapping.model import Change
from db.mapping.rules import Request
from db.mapping.situation import Situation

# A checker's situation holds up to MAX_BATCH tasks, and a mapper's one.
_MOST_SITUATIONS = 5_000
# A split cuts its task before the append has checked anything.
_PLAIN_ENDINGS = frozenset(kinds_with(Trait.ENDS_LOCK)) - {ActionKind.SPLIT}

_seen: WeakKeyDictionary[Database, OrderedDict[tuple[int, int], Situation]] = WeakKeyDictionary()


def remember(db: Database, situation: Situation, changes: Sequence[Change]) -> None:
    """Keeps the situation as these changes, which were decided in it, have left it."""
    who, last = situation.participant, changes[-1].action
    tasks = situation.tasks | {change.task.number: change.task for change in changes}
    held = {number: task for number, task in tasks.items() if task.lock and task.lock.holder == who.user}
    who = replace(who, holds_lock=bool(held))
    seen = _seen.get(db) or _seen.setdefault(db, OrderedDict())
    seen[who.user, last.project] = Situation(
        who, situation.revision, situation.is_admin, situation.level, last.position, held, {}, [], None
    )
    if len(seen) > _MOST_SITUATIONS:
        seen.popitem(last=False)


def recall(db: Database, user: int, project: int, requests: Sequence[Request]) -> Situation | None:
    """Gives a situation once, and only for a pick or for ending the user's own locks.

    Other decisions rest on more than the append checks, such as the time.
    """
    situation = _seen[db].pop((user, project), None) if db in _seen else None
    if situation and all(r.task is None or (r.kind in _PLAIN_ENDINGS and r.task in situation.tasks) for r in requests):
        return situation
    return None
