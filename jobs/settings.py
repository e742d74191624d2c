"""The settings that scheduled modules and the work queue read."""

from zoneinfo import ZoneInfo

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from db.opening import DatabaseSettings


class JobSettings(DatabaseSettings):
    model_config = SettingsConfigDict(env_nested_delimiter="__")

    schedule: dict[str, str] = Field(default_factory=dict)
    timezone: ZoneInfo = ZoneInfo("UTC")
    lease_seconds: float = Field(20, ge=1, le=3_600)
    max_wait_seconds: float = Field(120, ge=0, le=604_800)
