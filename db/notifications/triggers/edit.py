"""Saving and deleting triggers, and subscribing to them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert

from db.access.rights import Rights, require_rights
from db.accounts.users import User, require_user
from db.core.engine import AnyRow, Database, Transaction
from db.core.errors import ErrorCode, Refusal
from db.core.text import checked_line
from db.core.words import say
from db.locations.locations import no_such_location
from db.locations.tables import locations
from db.mapping.history import log_position
from db.mapping.kinds import ActionKind
from db.mapping.progress import progress_from
from db.mapping.tables import project_totals
from db.notifications.measures import require_percentage
from db.notifications.triggers.tables import trigger_subscriptions, triggers
from db.notifications.triggers.triggers import SWEEP, Condition, Trigger, require_trigger
from db.work.sweeps import hold_sweep

# For each user in each project, so that a project which they can no longer see uses up nothing.
MAX_TRIGGERS = 20
MAX_SUBSCRIPTIONS = 50


async def create_trigger(
    db: Database, owner: User, project: int, name: str, condition: Condition, *, shared: bool = False
) -> Trigger:
    """Its owner is subscribed."""
    own = {"project_id": project, "owner_id": owner.id}
    name = checked_line(name, "name")
    _check(condition)
    async with _holding_sweep(db, owner, project) as (transaction, rights):
        rights.require_not_archived(with_advice=True)
        await _require_subjects(transaction, condition)
        if await transaction.value(select(func.count()).select_from(triggers).filter_by(**own)) >= MAX_TRIGGERS:
            cause = say(
                "too_many_triggers", "You have {most} triggers in this project, which is the limit.", most=MAX_TRIGGERS
            )
            raise Refusal(ErrorCode.TOO_LARGE, cause)
        totals = await transaction.one(select(project_totals).filter_by(project_id=project))
        statement = insert(triggers).values(**own, name=name, shared=shared, **_columns(condition, totals))
        id = await transaction.value(statement.on_conflict_do_nothing().returning(triggers.c.id))
        if id is None:
            cause = say("trigger_name_taken", "You already have a trigger of this name in the project.")
            raise Refusal(ErrorCode.INVALID_INPUT, cause, "name")
        await _subscribe(transaction, owner, project, id, totals.position)
        return await require_trigger(transaction, owner.id, id)


async def set_subscribed(db: Database, user: User, id: int, subscribed: bool) -> Trigger:
    """Asking for what already holds changes nothing."""
    project = (await require_trigger(db, user.id, id)).project
    async with _holding_sweep(db, user, project) as (transaction, _):
        # Deleting a location or anonymising the owner takes no turn.
        await transaction.run(select(triggers.c.id).filter_by(id=id).with_for_update(read=True, key_share=True))
        trigger = await require_trigger(transaction, user.id, id)
        if not subscribed:
            await transaction.run(delete(trigger_subscriptions).filter_by(trigger_id=id, user_id=user.id))
        elif not trigger.subscribed:
            await _subscribe(transaction, user, project, id, await log_position(transaction, project))
        return await require_trigger(transaction, user.id, id)


async def delete_trigger(db: Database, user: User, id: int) -> None:
    """By its owner, or if it is shared by a manager. Its notifications stay: they never held its name."""
    trigger = await require_trigger(db, user.id, id)
    async with _holding_sweep(db, user, trigger.project) as (transaction, rights):
        if trigger.owner != user.id and not rights.manages:
            cause = say(
                "trigger_deletion_not_allowed", "Only its owner and the project's managers may delete a trigger."
            )
            raise Refusal(ErrorCode.FORBIDDEN, cause)
        await transaction.run(delete(triggers).filter_by(id=id))


@asynccontextmanager
async def _holding_sweep(db: Database, user: User, project: int) -> AsyncIterator[tuple[Transaction, Rights]]:
    """Holds the sweep, so that it cannot pass an action that a new trigger or subscription has to see."""
    # Asked before the wait, so that an outsider cannot hold the sweep up, and again after it.
    (await require_rights(db, user.id, project)).require_taking_part()
    async with db.transaction() as transaction:
        await hold_sweep(transaction, SWEEP, project)
        rights = await require_rights(transaction, user.id, project)
        rights.require_taking_part()
        yield transaction, rights


async def _subscribe(transaction: Transaction, user: User, project: int, trigger: int, position: int) -> None:
    held = select(func.count()).where(
        trigger_subscriptions.c.user_id == user.id,
        trigger_subscriptions.c.trigger_id == triggers.c.id,
        triggers.c.project_id == project,
    )
    if await transaction.value(held) >= MAX_SUBSCRIPTIONS:
        cause = say(
            "too_many_trigger_subscriptions",
            "You subscribe to {most} triggers in this project, which is the limit.",
            most=MAX_SUBSCRIPTIONS,
        )
        raise Refusal(ErrorCode.TOO_LARGE, cause)
    await transaction.run(
        insert(trigger_subscriptions).values(trigger_id=trigger, user_id=user.id, after_position=position)
    )


def _check(condition: Condition) -> None:
    on_actions = (condition.kinds, condition.by, condition.location) != (None, None, None)
    if condition.kinds is not None and not condition.kinds:
        cause = say("trigger_kinds_empty", "Name at least one kind of action, or leave the kinds out.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "kinds")
    if condition.progress is None:
        if not on_actions:
            cause = say(
                "trigger_condition_empty", "Give a condition: kinds of action, who acts, a location, or progress."
            )
            raise Refusal(ErrorCode.INVALID_INPUT, cause)
    elif on_actions:
        cause = say(
            "trigger_progress_not_alone",
            "Progress is the whole project's, so it does not go with kinds of action, who acts or a location.",
        )
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "progress")
    else:
        require_percentage(condition.progress.percent, "progress")


async def _require_subjects(transaction: Transaction, condition: Condition) -> None:
    if condition.by is not None:
        try:
            await require_user(transaction, condition.by)
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.phrase, "by") from None
    if condition.location is not None:
        kept = select(locations.c.id).filter_by(id=condition.location).with_for_update(read=True, key_share=True)
        if await transaction.value(kept) is None:
            raise no_such_location()


def _columns(condition: Condition, totals: AnyRow) -> dict[str, Any]:
    columns = {"after_position": totals.position, "by_id": condition.by, "location_id": condition.location}
    if condition.kinds:
        columns["kinds"] = [kind for kind in ActionKind if kind in condition.kinds]
    if threshold := condition.progress:
        progress = progress_from(totals)
        columns |= {
            "measure": threshold.measure,
            "percent": threshold.percent,
            "counted": threshold.measure.counted(progress),
            "mappable": progress.mappable,
        }
    return columns
