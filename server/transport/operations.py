"""From a request's text to its result. Each distinct text is parsed and validated once."""

import gc
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any, cast

import orjson
from graphql import (
    DocumentNode,
    ExecutionResult,
    GraphQLError,
    OperationType,
    get_operation_ast,
    parse,
    validate,
)
from strawberry.execution import optimized_is_awaitable

from db.core.words import Phrase, say
from server.api.core.context import Context
from server.api.schema import schema
from server.runtime.text_work import TextWork
from server.transport.errors import RequestError, explain_field, library_words, request_error, too_large
from server.transport.executor import MAX_REPLY_CHARACTERS, MeteredExecutor
from server.transport.pricing import limit_cost, limit_lists, limit_size

MAX_QUERY_CHARACTERS = 100_000
MAX_QUERY_TOKENS = 15_000
_BYTES_PER_COLLECTION = 20 * 2**20
_uncollected_bytes = 0

# Strawberry has no public way to graphql-core's schema, so pyproject.toml bounds its version.
SCHEMA = schema._schema
_is_awaitable: Any = optimized_is_awaitable


class MalformedRequest(RequestError):
    def __init__(self, phrase: Phrase) -> None:
        super().__init__([request_error(phrase)])


@dataclass(frozen=True, slots=True)
class Operation:
    query: str
    document: DocumentNode
    kind: OperationType
    name: str | None
    variables: dict[str, Any] | None
    extensions: dict[str, Any] | None

    @classmethod
    async def read(cls, request: object, context: Context) -> "Operation":
        if not isinstance(request, dict) or not isinstance(query := request.get("query"), str):
            raise MalformedRequest(
                say("request_needs_query", "The request must be a JSON object with a string `query`.")
            )
        for key, kind in (("operationName", str), ("variables", dict), ("extensions", dict)):
            if not isinstance(request.get(key), kind | None):
                if kind is str:
                    raise MalformedRequest(
                        say("request_member_not_string", "`{member}` must be a string, or null.", member=key)
                    )
                raise MalformedRequest(
                    say("request_member_not_object", "`{member}` must be an object, or null.", member=key)
                )
        if (document := _DOCUMENTS.at_once(query)) is None:
            async with context.text_turn():
                document = await _DOCUMENTS.in_thread(query)
        name = request.get("operationName") or None
        if (definition := get_operation_ast(document, name)) is None:
            cause = say("no_such_operation", "`operationName` must name one of the document's operations.")
            raise RequestError([request_error(cause)])
        limit_lists(SCHEMA, definition, request.get("variables") or {})
        return cls(query, document, definition.operation, name, request.get("variables"), request.get("extensions"))

    def executor(self, context: Context, root: object = None) -> MeteredExecutor:
        executor = MeteredExecutor.build(
            SCHEMA,
            self.document,
            root,
            context,
            self.variables,
            self.name,
            is_awaitable=_is_awaitable,
        )
        if isinstance(executor, list):
            raise RequestError(executor)
        return cast(MeteredExecutor, executor)

    def admit(self, context: Context) -> MeteredExecutor:
        """Raises RequestError unless the variables fit and the cost is within the limit."""
        executor = self.executor(context)
        try:
            limit_cost(SCHEMA, executor.operation, executor.fragment_definitions, executor.variable_values)
        except GraphQLError as error:
            raise RequestError([error]) from None
        return executor


async def execute(executor: MeteredExecutor) -> ExecutionResult:
    """The result is within the limit on replies, and its errors are fit for a client."""
    outcome = executor.execute_operation()
    if _is_awaitable(outcome):
        outcome = await cast(Awaitable[ExecutionResult], outcome)
    result = cast(ExecutionResult, outcome)
    if executor.overflowed:
        cause = say(
            "reply_too_large",
            "The reply would hold more than {most:,} characters. Ask for smaller pages.",
            most=MAX_REPLY_CHARACTERS,
        )
        result = ExecutionResult(None, list(too_large(cause).errors))
    if result.errors:
        result.errors = [explain_field(error) for error in result.errors]
    return result


def formatted(result: ExecutionResult) -> dict[str, Any]:
    if result.errors:
        return {"data": result.data, "errors": [error.formatted for error in result.errors]}
    return {"data": result.data}


def from_json(text: bytes | bytearray | str) -> Any:
    """An executor refers to itself, so its variables wait for the collector, which counts objects and not bytes."""
    global _uncollected_bytes
    if _uncollected_bytes > _BYTES_PER_COLLECTION:
        _uncollected_bytes = 0
        gc.collect()
    _uncollected_bytes += len(text)
    return orjson.loads(text)


def to_json(value: object) -> str:
    return orjson.dumps(value).decode()


def _document(query: str) -> DocumentNode:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise too_large(
            say(
                "query_too_long",
                "The query has more than {most:,} characters. Send areas as variables.",
                most=MAX_QUERY_CHARACTERS,
            )
        )
    try:
        document = parse(query, max_tokens=MAX_QUERY_TOKENS)
        limit_size(document)
        errors = validate(SCHEMA, document, max_errors=20)
    except GraphQLError as error:
        # The parser's own limits, on tokens and on nesting.
        if error.message.endswith("Parsing aborted."):
            raise too_large(library_words(error.message.removeprefix("Syntax Error: "))) from None
        errors = [error]
    except RecursionError:
        raise too_large(say("query_too_deep", "The query is nested too deeply.")) from None
    if errors:
        raise RequestError(errors)
    return document


_DOCUMENTS = TextWork(_document, quick=500, capacity=3 * MAX_QUERY_CHARACTERS)
