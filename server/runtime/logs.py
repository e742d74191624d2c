"""Logs go to standard error, as JSON lines or as text, with secrets taken out."""

import json
import logging
import re
import sys
import threading
from collections.abc import Iterable
from datetime import UTC, datetime
from types import TracebackType
from typing import Any
from urllib.parse import quote

from server.settings import Settings

HIDDEN = "[hidden]"

# No message of ours names a secret, but an exception can quote anything. Each keeps only its first group.
_SECRETS = [
    re.compile(pattern, re.ASCII | re.MULTILINE)
    for pattern in (
        r"()mlt_[\w-]+",
        r"(/signed/)[\w.-]+",
        # A signed value: its contents, its time and its signature.
        r"()(?<![\w.-])\.?[\w-]+\.[\w-]{6}\.[\w-]{27}(?![\w-])",
        # 256 random bits. A long name from the code has no capitals.
        r"()(?<![\w-])(?=[\w-]*[A-Z])[\w-]{43,}",
        # The key for unsubscribing is a UUID.
        r"()\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
        # PostgreSQL cuts the values that it quotes short, so a secret among them has lost its shape.
        r"(Failing row contains )(?s:.*?)(?:\)\.$|\Z)",
        r"(://[^\s:/@]*:)[^\s/]+(?=@)",
        r"(?i)((?:\b(?:password|sslpassword|client_secret|access_token)|[?&](?:code|state))=)(?:'[^'\n]*'|[^\s&]+)",
        r"""(?i)(\b(?:authorization|cookie)['"]?(?::|, b?(?=['"])) ?)[^\n]+""",
    )
]
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class SafeFormatter(logging.Formatter):
    """What a call passes as `extra` becomes fields."""

    def __init__(self, as_json: bool, passwords: Iterable[str]) -> None:
        super().__init__()
        self._as_json = as_json
        spellings = {form for word in passwords for form in (word, repr(word)[1:-1], quote(word, safe=""))}
        self._passwords = sorted(spellings, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = self._clean(record.getMessage())
        fields = {name: self._clean(value) for name, value in vars(record).items() if name not in _STANDARD}
        traceback = self._clean(self.formatException(record.exc_info)) if record.exc_info else None
        if self._as_json:
            head = {"time": time, "level": record.levelname, "logger": record.name, "pid": record.process}
            return json.dumps(head | {"message": message} | fields | ({"traceback": traceback} if traceback else {}))
        words = " ".join([message, *(f"{name}={value}" for name, value in fields.items())])
        # Indented and escaped, so that quoted input can neither pass for a record nor steer a terminal.
        lines = f"{time} {record.levelname} {record.name}: {words}\n{traceback or ''}".rstrip().splitlines()
        return "\n  ".join(line if line.isprintable() else repr(line)[1:-1] for line in lines)

    def _clean(self, value: object) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        text = str(value)
        for password in self._passwords:
            text = text.replace(password, HIDDEN)
        for pattern in _SECRETS:
            text = pattern.sub(rf"\1{HIDDEN}", text)
        return text


def start_logging(settings: Settings) -> None:
    as_json = not sys.stderr.isatty() if settings.log_format == "auto" else settings.log_format == "json"
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter(as_json, settings.passwords()))
    # Libraries stay at WARNING: below it they write a line per request, with its address.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("server", "jobs", "db"):
        logging.getLogger(package).setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda failure: _log_uncaught(failure.exc_type, failure.exc_value, failure.exc_traceback)


def _log_uncaught(_: type[BaseException], error: BaseException | None, __: TracebackType | None) -> None:
    logging.getLogger(__name__).critical("Uncaught exception", exc_info=error)
