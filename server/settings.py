"""The operator's settings, read from MAPLEDGER_* environment variables. docs/settings.md describes each."""

import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_settings import NoDecode

from db.errors import SetupError
from db.synoptic.view import SynopticSettings
from jobs.settings import JobSettings, web_address


def _split(value: str | list[str]) -> list[str]:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def origin_of(url: str) -> str:
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def _origin(value: str) -> str:
    return value if value == "*" else origin_of(web_address(value))


def _network(value: str) -> str:
    return value if value == "*" else str(ipaddress.ip_network(value, strict=False))


Origin = Annotated[str, AfterValidator(_origin)]
Network = Annotated[str, AfterValidator(_network)]


class Settings(JobSettings):
    allowed_origins: Annotated[list[Origin], NoDecode, BeforeValidator(_split)] = Field(default_factory=list)
    trusted_proxies: Annotated[list[Network], NoDecode, BeforeValidator(_split)] = Field(default_factory=list)
    synoptic: SynopticSettings = SynopticSettings()
    rate_limit: float = Field(100, ge=0, allow_inf_nan=False)
    max_sockets: int = Field(10_000, ge=0)


def load_settings(*, demo: bool = False) -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        problems = (f"MAPLEDGER_{'__'.join(map(str, e['loc'])).upper()}: {e['msg']}" for e in error.errors())
        raise SetupError("\n".join(problems)) from None
    if demo:
        return settings.model_copy(update={"database_url": None, "data_dir": settings.data_dir / "demo"})
    return settings
