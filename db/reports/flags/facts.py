"""What the rules need to know of new actions, from the histories of their tasks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from sqlalchemy import text

from db.core.engine import AnyRow, Runner
from db.mapping.model import ActionKind
from db.mapping.rules import LOCKING, MAX_BATCH
from db.reports.flags.rules import Facts
from db.work.sweeps import Stretch

_HISTORIES = text("SELECT * FROM histories_to_flag(:project, :first, :last, :max_batch) ORDER BY task_id, position")

_JUDGED = (ActionKind.FINISH, ActionKind.GOOD, ActionKind.BAD)
_MAPPED = (ActionKind.FINISH, ActionKind.UNMAPPABLE)
_OUTCOMES = (*_JUDGED, ActionKind.UNMAPPABLE, ActionKind.SET_STATE)


async def read_facts(db: Runner, stretch: Stretch) -> list[Facts]:
    rows = await db.rows(
        _HISTORIES, project=stretch.project, first=stretch.after + 1, last=stretch.through, max_batch=MAX_BATCH
    )
    histories = groupby(rows, lambda row: row.task_id)
    return [facts for _, history in histories for facts in _replay(history, stretch.after)]


def _replay(history: Iterable[AnyRow], after: int) -> Iterator[Facts]:
    """Time adds up over a user's locks between two outcomes: someone whose lock ran out comes back and is done."""
    standing: dict[int, AnyRow] = {}
    # By the position of the outcome that the work followed, the user, and the kind of lock.
    spent: defaultdict[tuple[int, int, str], float] = defaultdict(float)
    lock = deadline = None
    for action in history:
        kind = ActionKind(action.kind)
        if action.expires_at is not None:
            lock, deadline = action if kind in LOCKING else lock, action.expires_at
            continue
        seconds = None
        if lock is not None and deadline is not None:
            effort = (next(reversed(standing), 0), lock.actor_id, lock.kind)
            held = (min(action.at, deadline) - lock.at).total_seconds()
            if lock.actor_id == action.actor_id:
                seconds = spent[effort] + held / action.shared_by
            spent[effort] += held / lock.shared_by
            lock = None
        if kind in _OUTCOMES:
            standing[action.position] = action
        elif kind is ActionKind.UNDO:
            standing.pop(action.undoes, None)
        if kind in _JUDGED and action.position > after:
            mapper = next((each.actor_id for each in reversed(standing.values()) if each.kind in _MAPPED), None)
            sent_back = sum(each.kind == ActionKind.BAD for each in standing.values())
            yield Facts(action.position, action.task_id, kind, mapper, seconds, sent_back)
