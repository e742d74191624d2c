"""The settings that scheduled modules and the work queue read."""

from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field
from pydantic_settings import SettingsConfigDict

from db.opening import DatabaseSettings


def web_address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise ValueError("write an address such as https://maps.example.org")
    return value.rstrip("/")


WebAddress = Annotated[str, AfterValidator(web_address)]


class JobSettings(DatabaseSettings):
    model_config = SettingsConfigDict(env_nested_delimiter="__")

    public_url: WebAddress = "http://127.0.0.1:8000"
    schedule: dict[str, str] = Field(default_factory=dict)
    timezone: ZoneInfo = ZoneInfo("UTC")
    lease_seconds: float = Field(20, ge=1, le=3_600)
    max_wait_seconds: float = Field(120, ge=0, le=604_800)
