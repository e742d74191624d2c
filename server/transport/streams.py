"""An operation as a stream of JSON results, for sockets and server-sent events."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Hashable
from contextlib import aclosing
from typing import Any

from graphql import (
    ExecutionResult,
    FieldNode,
    OperationType,
    VariableNode,
    Visitor,
    create_source_event_stream,
    print_ast,
    visit,
)

from server.api.core.context import Context
from server.live.feed import RETRY_SECONDS
from server.transport.errors import UNAVAILABLE
from server.transport.operations import MeteredExecutor, Operation, execute, to_json


async def results(operation: Operation, executor: MeteredExecutor) -> AsyncGenerator[str, None]:
    """An exception ends the stream, and `explain` words it for the client."""
    if operation.kind is not OperationType.SUBSCRIPTION:
        yield to_json(await execute(executor))
        return
    context = executor.context_value
    selection = _selection(executor)
    token = context.session.token if context.session else None
    source: Any = create_source_event_stream(executor)
    if inspect.isawaitable(source):
        source = await source
    if isinstance(source, ExecutionResult):
        assert source.errors
        raise source.errors[0].original_error or source.errors[0]
    async with aclosing(source):
        async for event in source:
            yield event.frames.ready(selection) or await event.frames.render(
                selection, token, lambda event=event: _render(operation, context.fresh(), event)
            )


async def _render(operation: Operation, context: Context, event: object) -> tuple[str, bool]:
    while True:
        result = await execute(operation.executor(context, event))
        if all(error["extensions"]["code"] != UNAVAILABLE for error in result.get("errors", ())):
            return to_json(result), context.personal
        # A frame with holes would lose these actions for good, so wait for the database.
        await asyncio.sleep(RETRY_SECONDS)
        context = context.fresh()


class _Variables(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.names: set[str] = set()

    def enter_variable(self, node: VariableNode, *_: object) -> None:
        self.names.add(node.name.value)


def _selection(executor: MeteredExecutor) -> Hashable:
    """Equal for subscriptions that word an event the same. The root field's arguments only choose the events."""
    parts: list[Any] = list(executor.fragment_definitions.values())
    for node in executor.operation.selection_set.selections:
        if isinstance(node, FieldNode) and node.selection_set:
            parts += [node.alias or node.name, *(node.directives or ()), node.selection_set]
        else:
            parts.append(node)
    used = _Variables()
    for part in parts:
        visit(part, used)
    values = executor.variable_values.coerced
    return repr(([print_ast(part) for part in parts], [values.get(name, ...) for name in sorted(used.names)]))
