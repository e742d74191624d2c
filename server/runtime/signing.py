"""Values that go through a client's hands and must come back unchanged."""

from datetime import timedelta
from typing import Any

from itsdangerous import BadData, URLSafeTimedSerializer


class Signer:
    def __init__(self, secret: str) -> None:
        self._serializer = URLSafeTimedSerializer(secret)

    def sign(self, purpose: str, value: Any) -> str:
        """Safe in a URL. The value is JSON, and is not hidden."""
        return self._serializer.dumps(value, salt=purpose)

    def read(self, purpose: str, signed: str, lifetime: timedelta) -> Any:
        """None if it was changed, was signed for another purpose, or is too old."""
        try:
            return self._serializer.loads(signed, max_age=int(lifetime.total_seconds()), salt=purpose)
        except BadData:
            return None
