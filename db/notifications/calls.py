"""Telling a group that a text calls, as with `#managers`."""

from collections.abc import Set
from dataclasses import replace

from db.access.rights import get_rights
from db.core.engine import Transaction
from db.core.markdown import Group
from db.notifications.notifications import Notice, notify_each
from db.talk.groups import people_in


async def call_group(
    transaction: Transaction, project: int, group: Group, notice: Notice, told: Set[int] = frozenset()
) -> int:
    """Its actor is the caller. Anyone can call the managers, and only they can call the other groups."""
    rights = (await get_rights(transaction, notice.actor_id, [project])).get(project)
    if group is not Group.MANAGERS and not (rights and rights.manages):
        return 0
    notice = replace(notice, parameters={**notice.parameters, "group": group})
    return await notify_each(transaction, project, notice, set(await people_in(transaction, project, group)) - told)
