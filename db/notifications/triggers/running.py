"""Running a project's triggers over a stretch of its log. A batch makes one notification for each subscriber."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import text

from db.core.engine import AnyRow, Transaction
from db.core.locks import hold_counts
from db.core.task_ids import task_id
from db.mapping.kinds import ActionKind
from db.mapping.progress import percent, progress_from
from db.notifications.notifications import Notice, NotificationKind, notify
from db.notifications.triggers.triggers import ProgressMeasure
from db.notifications.wording import NAMED_TASKS, some_tasks
from db.work.sweeps import Stretch

_LIVE = text("""
    SELECT t.*, ARRAY(
        SELECT ARRAY[s.user_id, s.after_position] FROM trigger_subscriptions s WHERE s.trigger_id = t.id
    ) AS subscriptions
    FROM triggers t WHERE project_id = :project AND after_position < :through AND NOT fired
""")
_GROUPS = text("""
    SELECT * FROM action_groups(
        :project, :first, :last, CAST(:kinds AS text[]), CAST(:locations AS integer[]), :named
    )
""")
_STEPS = text("SELECT * FROM progress_steps(:project, :first, :last) ORDER BY position")
_ADVANCE = text("""
    UPDATE triggers t SET counted = new.counted, mappable = new.mappable, fired = new.fired
    FROM unnest(
        CAST(:ids AS integer[]), CAST(:counted AS integer[]), CAST(:mappable AS integer[]), CAST(:fired AS boolean[])
    ) new (id, counted, mappable, fired)
    WHERE t.id = new.id
""")


@dataclass(slots=True)
class _News:
    """What one subscriber's triggers found in one batch."""

    tasks: dict[int, int] = field(default_factory=dict)
    """Task numbers by position, of which the notification links to the first."""
    groups: dict[int, AnyRow] = field(default_factory=dict)
    percents: dict[str, int] = field(default_factory=dict)


_Found = defaultdict[tuple[int, datetime, int | None], _News]


async def run_triggers(transaction: Transaction, stretch: Stretch) -> int:
    live = await transaction.rows(_LIVE, project=stretch.project, through=stretch.through)
    found: _Found = defaultdict(_News)
    if on_actions := [trigger for trigger in live if not trigger.measure and trigger.subscriptions]:
        await _match_actions(transaction, stretch, on_actions, found)
    if on_progress := [trigger for trigger in live if trigger.measure]:
        await _follow_progress(transaction, stretch, on_progress, found)
    notices = [_notice(stretch.project, user, actor, news) for (user, _, actor), news in found.items()]
    return await notify(transaction, stretch.project, sorted(notices, key=lambda notice: notice.position or 0))


async def _match_actions(transaction: Transaction, stretch: Stretch, triggers: Sequence[AnyRow], found: _Found) -> None:
    groups = await transaction.rows(
        _GROUPS,
        **_span(stretch, triggers),
        kinds=list({str(kind) for trigger in triggers for kind in trigger.kinds or ActionKind}),
        locations=list({trigger.location_id for trigger in triggers} - {None}),
        named=NAMED_TASKS,
    )
    # Many users save the same condition, which is then tried once.
    alike: defaultdict[tuple[frozenset[str], int | None, int | None], list[Sequence[int]]] = defaultdict(list)
    for trigger in triggers:
        alike[frozenset(trigger.kinds or ActionKind), trigger.by_id, trigger.location_id] += trigger.subscriptions
    for (kinds, by, location), subscriptions in alike.items():
        for group in groups:
            if group.kind in kinds and by in (None, group.actor_id) and location in (None, *group.locations):
                for news in _news_of(group, group.task_numbers[0], subscriptions, found):
                    news.groups[group.position] = group


async def _follow_progress(
    transaction: Transaction, stretch: Stretch, triggers: Sequence[AnyRow], found: _Found
) -> None:
    """Replays the counts batch by batch, so a crossing is seen even if progress has fallen back since."""
    steps = await transaction.rows(_STEPS, **_span(stretch, triggers))
    if not steps:
        return
    advanced = []
    for trigger in triggers:
        counted, mappable, fired = trigger.counted, trigger.mappable, False
        for step in (step for step in steps if step.position > trigger.after_position):
            was_below = percent(counted, mappable) < trigger.percent
            change = progress_from(step)
            counted += ProgressMeasure(trigger.measure).counted(change)
            mappable += change.mappable
            if fired := was_below and percent(counted, mappable) >= trigger.percent:
                for news in _news_of(step, step.task_number, trigger.subscriptions, found):
                    news.percents[trigger.measure] = max(trigger.percent, news.percents.get(trigger.measure, 0))
                break
        advanced.append((trigger.id, counted, mappable, fired))
    # Before the triggers' rows, as anonymising a user takes them.
    await hold_counts(transaction, [stretch.project])
    columns = map(list, zip(*advanced, strict=True))
    await transaction.run(_ADVANCE, **dict(zip(("ids", "counted", "mappable", "fired"), columns, strict=True)))


def _span(stretch: Stretch, triggers: Sequence[AnyRow]) -> dict[str, int]:
    after = max(stretch.after, min(trigger.after_position for trigger in triggers))
    return {"project": stretch.project, "first": after + 1, "last": stretch.through}


def _news_of(actions: AnyRow, task: int, subscriptions: Sequence[Sequence[int]], found: _Found) -> Iterator[_News]:
    for user, after_position in subscriptions:
        if actions.position > after_position:
            news = found[user, actions.at, actions.actor_id]
            news.tasks[actions.position] = task
            yield news


def _notice(project: int, user: int, actor: int | None, news: _News) -> Notice:
    actions = []
    for kind in ActionKind:
        if groups := [group for group in news.groups.values() if group.kind == kind]:
            numbers = (number for group in groups for number in group.task_numbers)
            actions.append({"kind": kind, "tasks": some_tasks(numbers, sum(group.size for group in groups))})
    reached = [{"measure": each, "percent": news.percents[each]} for each in ProgressMeasure if each in news.percents]
    facts = {"actions": actions, "mentions": None, "reached": reached}
    position, task = min(news.tasks.items())
    source = f"trigger {position}"
    return Notice(user, NotificationKind.TRIGGER, source, "acted", facts, actor, task_id(project, task), position)
