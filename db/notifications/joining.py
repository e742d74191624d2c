"""Telling managers of requests to join, and users of the answers."""

from collections.abc import Sequence

from sqlalchemy import select, update

from db.core.engine import AnyRow, Database, Transaction
from db.core.locks import hold_counts
from db.notifications.notifications import Notice, NotificationKind, notify, revise
from db.notifications.tables import notifications
from db.projects.joining import JoinStatus
from db.projects.tables import join_requests
from db.talk.groups import answering_for
from db.work.sweeps import for_each_project

_UNANNOUNCED = join_requests.c.announced.is_distinct_from(join_requests.c.status)


async def tell_of_join_requests(db: Database) -> int:
    async def tell(project: int) -> int:
        announce = update(join_requests).filter_by(project_id=project).where(_UNANNOUNCED)
        async with db.transaction() as transaction:
            await hold_counts(transaction, [project])
            rows = await transaction.rows(announce.values(announced=join_requests.c.status).returning(join_requests))
            await _withdraw(transaction, project, [row for row in rows if _is_void(row)])
            rows = [row for row in rows if not _is_void(row)]
            managers = await answering_for(transaction, project)
            notices = [notice for row in sorted(rows, key=lambda row: row.id) for notice in _notices(row, managers)]
            return await notify(transaction, project, notices)

    waiting = select(join_requests.c.project_id).where(_UNANNOUNCED).distinct()
    return await for_each_project(await db.values(waiting), tell)


def _is_void(request: AnyRow) -> bool:
    return bool(request.replaced and request.status == JoinStatus.PENDING)


async def _withdraw(transaction: Transaction, project: int, requests: Sequence[AnyRow]) -> None:
    if requests:
        told = select(notifications.c.id).filter_by(project_id=project)
        ids = await transaction.values(told.where(notifications.c.source.in_([_source(each) for each in requests])))
        await revise(transaction, project, dict.fromkeys(ids))


def _source(request: AnyRow) -> str:
    return f"request {request.id}"


def _notices(request: AnyRow, managers: Sequence[int]) -> list[Notice]:
    if request.status == JoinStatus.PENDING:
        words = (_source(request), "asked_to_join", {"role": request.role})
        return [Notice(user, NotificationKind.JOIN_REQUEST, *words, request.user_id) for user in managers]
    key = "join_accepted" if request.status == JoinStatus.ACCEPTED else "join_declined"
    return [Notice(request.user_id, NotificationKind.JOIN_ANSWER, f"answer {request.id}", key, {}, request.answered_by)]
