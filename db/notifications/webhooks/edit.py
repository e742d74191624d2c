"""What managers do with webhooks."""

import base64
import json
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, astuple
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from db.access.rights import require_managing
from db.accounts.retries import Retry
from db.accounts.users import User
from db.core.engine import Database, Transaction
from db.core.errors import ErrorCode, Refusal
from db.core.locks import hold_counts
from db.core.words import say
from db.mapping.kinds import ActionKind
from db.mapping.progress import progress_from
from db.mapping.tables import project_totals
from db.notifications.measures import require_percentage
from db.notifications.triggers.triggers import Threshold
from db.notifications.webhooks.addresses import Networks, checked_url
from db.notifications.webhooks.planning import add_deliveries
from db.notifications.webhooks.tables import webhook_deliveries, webhooks
from db.notifications.webhooks.webhooks import (
    IS_PENDING,
    IS_TEST,
    OF_WEBHOOK,
    Milestone,
    Webhook,
    WebhookEvent,
    WebhookPause,
    require_webhook,
)

MAX_WEBHOOKS = 10
"""For each project."""
OLD_SECRET_LASTS = timedelta(days=1)

_AFRESH = {"failures": 0, "retry_at": None}


async def create_webhook(
    db: Database,
    owner: User,
    project: int,
    url: str,
    kinds: Sequence[ActionKind] | None = None,
    milestones: Sequence[Threshold] = (),
    *,
    networks: Networks = (),
    key: str | None = None,
) -> tuple[Webhook, str | None]:
    """Gives its secret too, as does a retry unless it has been replaced. Without `kinds` it gets every action."""
    # Asked before the wait, so that an outsider cannot hold the project up, and again after it.
    await require_managing(db, owner, project)
    retry = Retry.of(owner.id, key, "webhook", project, url, json.dumps([kinds, list(map(astuple, milestones))]))
    secret = _new_secret()
    values = _subjects(kinds, milestones, [])
    values |= {"project_id": project, "owner_id": owner.id, "url": checked_url(url, networks), "secret": secret}
    async with db.transaction() as transaction:
        await hold_counts(transaction, [project])
        (await require_managing(transaction, owner, project)).require_not_archived(with_advice=True)
        if earlier := await retry.earlier_result(transaction):
            first_secret = select(webhooks.c.secret).filter_by(id=earlier[0], old_secret=None).scalar_subquery()
            return await require_webhook(transaction, owner.id, earlier[0]), await transaction.value(
                select(first_secret)
            )
        if await transaction.value(select(func.count()).where(webhooks.c.project_id == project)) >= MAX_WEBHOOKS:
            cause = say("too_many_webhooks", "The project has {most} webhooks, which is the limit.", most=MAX_WEBHOOKS)
            raise Refusal(ErrorCode.TOO_LARGE, cause)
        totals = await transaction.one(select(project_totals).filter_by(project_id=project))
        values |= {"planned_through": totals.position, "progress": list(astuple(progress_from(totals)))}
        id = await transaction.value(insert(webhooks).values(values).returning(webhooks.c.id))
        await retry.remember(transaction, [id])
        return await require_webhook(transaction, owner.id, id), secret


async def update_webhook(
    db: Database, manager: User, id: int, changes: dict[str, Any], *, networks: Networks = ()
) -> Webhook:
    """`changes` may hold `url`, `kinds` and `milestones`. Whoever chooses the URL answers for it, and so owns it."""
    async with _holding(db, manager, id) as (transaction, webhook):
        milestones = changes.get("milestones", webhook.milestones) or ()
        values = _subjects(changes.get("kinds", webhook.kinds), milestones, webhook.milestones)
        if "url" in changes and (url := checked_url(changes["url"] or "", networks)) != webhook.url:
            values |= {"url": url, "owner_id": manager.id} | _AFRESH
        return await _store(transaction, manager, id, values)


async def pause_webhook(db: Database, manager: User, id: int) -> Webhook:
    async with _holding(db, manager, id) as (transaction, webhook):
        values = {"paused": webhook.paused or WebhookPause.BY_MANAGER, "retry_at": None}
        return await _store(transaction, manager, id, values)


async def resume_webhook(db: Database, manager: User, id: int) -> Webhook:
    """From its position, and owned by this manager. If it is waiting to try again, the wait ends."""
    async with _holding(db, manager, id) as (transaction, _):
        return await _store(transaction, manager, id, {"paused": None, "owner_id": manager.id} | _AFRESH)


async def replace_secret(db: Database, manager: User, id: int) -> tuple[Webhook, str]:
    """The old one signs too for a while, so that the receiver can change over without refusing a delivery."""
    secret = _new_secret()
    values = {"secret": secret, "old_secret": webhooks.c.secret, "old_secret_until": func.now() + OLD_SECRET_LASTS}
    async with _holding(db, manager, id) as (transaction, _):
        return await _store(transaction, manager, id, values), secret


async def request_test(db: Database, manager: User, id: int) -> Webhook:
    """Asking again while one waits adds none."""
    waiting = select(webhook_deliveries.c.id).where(OF_WEBHOOK, webhooks.c.id == id, IS_PENDING, IS_TEST)
    async with _holding(db, manager, id) as (transaction, webhook):
        if await transaction.value(waiting) is None:
            await add_deliveries(transaction, webhook.project, id, [(WebhookEvent.TEST, None, None, {})])
        return webhook


async def delete_webhook(db: Database, manager: User, id: int) -> None:
    async with _holding(db, manager, id) as (transaction, _):
        await transaction.run(delete(webhooks).filter_by(id=id))


@asynccontextmanager
async def _holding(db: Database, manager: User, id: int) -> AsyncIterator[tuple[Transaction, Webhook]]:
    project = (await require_webhook(db, manager.id, id)).project
    async with db.transaction() as transaction:
        # Anonymising the manager and deleting the project both take this first.
        await hold_counts(transaction, [project])
        await transaction.run(select(webhooks.c.id).filter_by(id=id).with_for_update())
        yield transaction, await require_webhook(transaction, manager.id, id)


async def _store(transaction: Transaction, manager: User, id: int, values: dict[str, Any]) -> Webhook:
    await transaction.run(update(webhooks).filter_by(id=id).values(values))
    return await require_webhook(transaction, manager.id, id)


def _subjects(
    kinds: Sequence[ActionKind] | None, milestones: Sequence[Threshold | Milestone], before: Sequence[Milestone]
) -> dict[str, Any]:
    """A milestone that has been reached stays so."""
    if kinds is not None and not kinds and not milestones:
        cause = say("webhook_subjects_empty", "Name at least one kind of action or one milestone.")
        raise Refusal(ErrorCode.INVALID_INPUT, cause, "kinds")
    for each in milestones:
        require_percentage(each.percent, "milestones")
    goals = sorted({(each.percent, each.measure) for each in milestones})
    reached = {(each.percent, each.measure) for each in before if each.reached}
    return {
        "kinds": None if kinds is None else [kind for kind in ActionKind if kind in kinds],
        "milestones": [asdict(Milestone(measure, goal, (goal, measure) in reached)) for goal, measure in goals],
    }


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
