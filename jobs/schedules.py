"""Schedules as operators write them, as APScheduler triggers on which all processes agree."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from apscheduler.triggers.base import BaseTrigger
from cronsim import CronSim, CronSimError

_INTERVAL = re.compile(r"([1-9][0-9]{0,4}) ?([smhd]?)")
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


@dataclass(frozen=True)
class Schedule(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own cron trigger starts the week on Monday, and wants both the day and the weekday to match."""

    rule: timedelta | str
    timezone: ZoneInfo

    def after(self, moment: datetime) -> datetime:
        if isinstance(self.rule, str):
            return next(CronSim(self.rule, moment.astimezone(self.timezone))).astimezone(UTC)
        return _EPOCH + ((moment - _EPOCH) // self.rule + 1) * self.rule

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return self.after(now)


def parse_schedule(text: str, timezone: ZoneInfo) -> Schedule | None:
    """None for "off". Raises ValueError."""
    text = text.strip().lower()
    if text == "off":
        return None
    if match := _INTERVAL.fullmatch(text):
        return Schedule(timedelta(seconds=int(match[1]) * _UNIT_SECONDS[match[2]]), timezone)
    schedule = Schedule(_NICKNAMES.get(text, text), timezone)
    try:
        schedule.after(datetime.now(UTC))
    except (CronSimError, StopIteration) as error:
        cause = str(error) or "it never comes"
        raise ValueError(f'"{text}" is not an interval such as 30s or 5m, a cron line, or "off" ({cause}).') from None
    return schedule
