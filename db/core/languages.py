"""Languages are named by BCP 47 tags, and stored and compared in their standard spelling."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from langcodes import standardize_tag, tag_is_valid

from db.core.errors import ErrorCode, Refusal
from db.core.text import checked_line
from db.core.words import say

MAX_TAG = 35
MAX_WANTED = 20


@lru_cache(1_000)
def checked_language(tag: str, field: str = "language") -> str:
    """`FR-ca` and `fr_CA` both give `fr-CA`."""
    tag = checked_line(tag, field, MAX_TAG)
    if not tag_is_valid(tag):
        cause = say("language_invalid", "{tag} is no language tag. Write one such as fr or pt-BR.", tag=tag)
        raise Refusal(ErrorCode.INVALID_INPUT, cause, field)
    return standardize_tag(tag)


def checked_languages(tags: Sequence[str]) -> list[str]:
    if len(tags) > MAX_WANTED:
        cause = say("too_many_languages", "Name at most {most} languages.", most=MAX_WANTED)
        raise Refusal(ErrorCode.TOO_LARGE, cause, "languages")
    return [checked_language(tag, "languages") for tag in tags]


def with_fall_backs(languages: Iterable[str]) -> list[str]:
    """Each tag, followed by its shorter forms: `fr-CA` and `en` give `fr-CA`, `fr` and `en`."""
    parted = (language.split("-") for language in languages)
    return list(dict.fromkeys("-".join(parts[:end]) for parts in parted for end in range(len(parts), 0, -1)))
