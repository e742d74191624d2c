"""Errors as clients get them: with a code, and without internals."""

import logging
from collections.abc import Sequence
from typing import Any

from graphql import GraphQLError, GraphQLFormattedError

from db.core.errors import DatabaseUnavailable, ErrorCode, Refusal
from db.core.words import Phrase, say
from server.runtime.throttle import Throttled

UNAVAILABLE = "UNAVAILABLE"

log = logging.getLogger(__name__)


class RequestError(Exception):
    """The operation could not start, or a subscription cannot go on."""

    def __init__(self, errors: Sequence[GraphQLError]) -> None:
        self.errors = errors


class _Explained(GraphQLError):
    """Fit for a client. It keeps `original_error`, for extensions that report faults."""


def request_error(phrase: Phrase, code: ErrorCode = ErrorCode.INVALID_INPUT) -> GraphQLError:
    return GraphQLError(str(phrase), extensions=_extensions(code, phrase))


def too_large(phrase: Phrase) -> RequestError:
    return RequestError([request_error(phrase, ErrorCode.TOO_LARGE)])


def library_words(message: str) -> Phrase:
    """The GraphQL library and extensions word their own errors, in English."""
    return say("graphql_error", "{detail}", detail=message)


def explain(error: Exception) -> list[GraphQLFormattedError]:
    """For an error that ended a whole operation."""
    if isinstance(error, RequestError):
        return [
            _with_code(each, library_words(each.message), ErrorCode.INVALID_INPUT).formatted for each in error.errors
        ]
    return [explain_field(GraphQLError(str(error), original_error=error)).formatted]


def explain_field(error: GraphQLError) -> GraphQLError:
    if isinstance(error, _Explained):
        return error
    match error.original_error:
        case None | GraphQLError():
            return _with_code(error, library_words(error.message), ErrorCode.INVALID_INPUT)
        case Refusal(code=code, phrase=phrase):
            return _with_code(error, phrase, code)
        case DatabaseUnavailable(phrase=phrase):
            return _with_code(error, phrase, UNAVAILABLE)
        case Throttled(phrase=phrase):
            return _with_code(error, phrase, "RATE_LIMITED")
        case unexpected:
            log.error("Unexpected error at %s", error.path, exc_info=unexpected)
            cause = say("internal_error", "Something went wrong in the server, and has been logged.")
            return _with_code(error, cause, "INTERNAL")


def _with_code(error: GraphQLError, phrase: Phrase, code: str) -> GraphQLError:
    extensions = _extensions(code, phrase) | (error.extensions or {})
    return _Explained(
        str(phrase), error.nodes, error.source, error.positions, error.path, error.original_error, extensions
    )


def _extensions(code: str, phrase: Phrase) -> dict[str, Any]:
    return {"code": code, "key": phrase.key, "parameters": phrase.parameters}
