"""Errors as clients get them: with a code, and without internals."""

import logging
from collections.abc import Sequence

from graphql import GraphQLError, GraphQLFormattedError

from db.core.errors import DatabaseUnavailable, ErrorCode, Refusal
from server.runtime.throttle import Throttled

UNAVAILABLE = "UNAVAILABLE"

log = logging.getLogger(__name__)


class RequestError(Exception):
    """The operation could not start, or a subscription cannot go on."""

    def __init__(self, errors: Sequence[GraphQLError]) -> None:
        self.errors = errors


class _Explained(GraphQLError):
    """Fit for a client. It keeps `original_error`, for extensions that report faults."""


def too_large(message: str) -> RequestError:
    return RequestError([GraphQLError(message, extensions={"code": ErrorCode.TOO_LARGE})])


def explain(error: Exception) -> list[GraphQLFormattedError]:
    """For an error that ended a whole operation."""
    if isinstance(error, RequestError):
        return [_with_code(each, each.message, ErrorCode.INVALID_INPUT).formatted for each in error.errors]
    return [explain_field(GraphQLError(str(error), original_error=error)).formatted]


def explain_field(error: GraphQLError) -> GraphQLError:
    if isinstance(error, _Explained):
        return error
    match error.original_error:
        case None | GraphQLError():
            return _with_code(error, error.message, ErrorCode.INVALID_INPUT)
        case Refusal(code=code, message=message):
            return _with_code(error, message, code)
        case DatabaseUnavailable():
            return _with_code(error, error.message, UNAVAILABLE)
        case Throttled():
            return _with_code(error, error.message, "RATE_LIMITED")
        case unexpected:
            log.error("Unexpected error at %s", error.path, exc_info=unexpected)
            return _with_code(error, "Something went wrong in the server, and has been logged.", "INTERNAL")


def _with_code(error: GraphQLError, message: str, code: str) -> GraphQLError:
    extensions = {"code": code} | (error.extensions or {})
    return _Explained(message, error.nodes, error.source, error.positions, error.path, error.original_error, extensions)
