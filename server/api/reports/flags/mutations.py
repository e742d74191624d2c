"""Dismissing flags, and setting a project's thresholds."""

from db.mapping.rules import MAX_BATCH
from db.reports.flags import flags, settings
from db.reports.flags.rules import FlagRule
from server.api.core.context import Info
from server.api.core.declare import copied, doc, object_type
from server.api.core.payloads import Payload, mutation
from server.api.reports.flags.types import Flag, FlagRuleSetting


@object_type
class FlagsPayload(Payload):
    """The flags as the mutation left them."""

    flags: list[Flag] = doc("Oldest first. Empty on a refusal.", default_factory=list, metadata={"items": MAX_BATCH})


@object_type
class FlagRulePayload(Payload):
    """The check as the mutation left it."""

    setting: FlagRuleSetting | None = doc("Null on a refusal.", default=None)


@object_type
class FlagMutations:
    @mutation
    async def dismiss_flags(self, info: Info, project: int, rule: FlagRule, positions: list[int]) -> FlagsPayload:
        """For appointed checkers and managers. Only managers dismiss those on own work. Up to 100, all or none."""
        dismissed = await flags.dismiss_flags(info.context.db, info.context.user, project, rule, positions)
        return FlagsPayload(flags=[Flag.of(flag) for flag in dismissed])

    @mutation
    async def set_flag_rule(
        self, info: Info, project: int, rule: FlagRule, enabled: bool = True, threshold: int | None = None
    ) -> FlagRulePayload:
        """Managers only. Applies from the project's next action. With no `threshold`, the present one stays."""
        db, manager = info.context.db, info.context.user
        setting = await settings.set_flag_rule(db, manager, project, rule, enabled=enabled, threshold=threshold)
        return FlagRulePayload(setting=copied(FlagRuleSetting, setting))
