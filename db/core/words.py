"""What the product tells people, as a key and its parameters, so that a client can word it in another language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from numbers import Integral
from string import Formatter
from typing import Any, TypeAlias

Parameter: TypeAlias = "str | int | float | Phrase | Sequence[str]"


@dataclass(frozen=True, slots=True)
class Phrase:
    """`str` gives the English. It is made only then, because most refusals of the rules are never read."""

    key: str
    template: str
    values: Mapping[str, Parameter]

    @property
    def parameters(self) -> dict[str, Any]:
        """The values as JSON. A phrase among them is an object with its own `key` and `parameters`."""
        return {name: _as_json(value) for name, value in self.values.items()}

    def __str__(self) -> str:
        return _English().vformat(self.template, (), self.values)


def say(key: str, template: str, /, **values: Parameter) -> Phrase:
    """The key and the template are literals, and clients rely on the key and on the names of the values.

    The template is that of `str.format`. Besides, commas join a list, and `{name:words}` spells out an identifier.
    An enum's member is always spelt out, as its `words` if it has them. In `parameters` it stays a constant.
    """
    return Phrase(key, template, values)


class _English(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list | tuple):
            return ", ".join(self.format_field(member, format_spec) for member in value)
        if format_spec == "words" or isinstance(value, Enum):
            return getattr(value, "words", str(value).replace("_", " ").lower())
        return format(value, format_spec)


def _as_json(value: object) -> object:
    """Enums and NumPy's numbers become plain values."""
    match value:
        case Phrase():
            return {"key": value.key, "parameters": value.parameters}
        case list() | tuple():
            return [_as_json(member) for member in value]
        case Integral():
            return int(value)
        case float():
            return float(value)
    return str(value)
