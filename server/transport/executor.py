"""Runs a plan: resolves its fields, batches their reads, and builds the reply.

One task does it all. A resolver that needs something from the database is set aside until no other can go on. Then one
statement reads what all of them need. graphql-core would make a task for each such field of each row, which costs
more than the statements do. A test holds the results of the two equal.

Long work gives way to other requests, and stops at the limits on cost and on replies.
"""

import contextvars
import inspect
import time
import types
from collections import deque
from collections.abc import Awaitable, Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

from graphql import (
    ExecutionResult,
    GraphQLError,
    GraphQLResolveInfo,
    MiddlewareManager,
    OperationType,
    default_field_resolver,
    get_argument_values,
    located_error,
)
from graphql.execution import VariableValues
from graphql.pyutils import Path

from db.core.words import Phrase, say
from server.api.core.context import Context
from server.api.core.paging import Connection
from server.api.core.reads import Later, Waiting
from server.transport.plan import SCHEMA, Field, Plan

MAX_REPLY_CHARACTERS = 10_000_000
MAX_ROWS = 200_000
SLICE_SECONDS = 0.005
_INTS = range(-(2**31), 2**31)

_Place: TypeAlias = tuple[Any, Any, str | int, bool]
"""Where a value goes: the place of its container, the container, its key there, and whether null is forbidden."""

_SET_ASIDE = object()
_REPLY_TOO_LARGE = say(
    "reply_too_large",
    "The reply would hold more than {most:,} characters. Ask for smaller pages.",
    most=MAX_REPLY_CHARACTERS,
)
_TOO_MANY_ROWS = say(
    "too_many_rows",
    "The operation's pages hold more than {most:,} items. Where you need only `totalCount`, pass `first: 0`.",
    most=MAX_ROWS,
)


@dataclass(frozen=True, slots=True)
class _Info:
    """All that our own resolvers use of Strawberry's Info."""

    context: Context


class Executor:
    def __init__(self, plan: Plan, variables: VariableValues, context: Context, root: object = None) -> None:
        self.plan, self.variables, self.context, self.root = plan, variables, context, root
        self.middleware: MiddlewareManager | None = None
        self.exceeded: Phrase | None = None
        """The limit at which it stopped."""
        self._budget = plan.budget - plan.root.cost
        self._info = _Info(context)
        self._wanted = True
        self._characters = self._rows = 0
        self._pages: set[int] = set()
        self._errors: list[GraphQLError] = []
        self._arguments: dict[Field, dict[str, Any]] = {}
        # Each is some fields, their source, the reply's object and its place, and a resolver that was set aside.
        self._jobs: deque[tuple[Any, Any, Any, _Place, Any]] = deque()

    def again(self, context: Context, root: object) -> "Executor":
        return Executor(self.plan, self.variables, context, root)

    def give_up_result(self) -> None:
        """Nobody will read it. Mutations still run, but nothing beneath them does."""
        self._wanted = False

    def events(self) -> Any:
        """The source of a subscription: an async generator."""
        (field,) = self.plan.root.fields
        return self._call(field, self.root)

    async def execute(self) -> ExecutionResult:
        root = self.plan.root
        data = root.blank.copy()
        reply: dict[str, Any] = {"data": data}
        serially = self.plan.operation.operation is OperationType.MUTATION
        with self.context.reads.batched():
            for fields in [[field] for field in root.fields] if serially else [root.fields]:
                if reply["data"] is not None:
                    self._jobs.append((fields, self.root, data, (None, reply, "data", False), None))
                    await self._work()
        return ExecutionResult(reply["data"], self._errors or None)

    async def _work(self) -> None:
        jobs, reads, clock = self._jobs, self.context.reads, time.perf_counter
        plainly = self.middleware is None
        pause_at = clock() + SLICE_SECONDS
        while jobs:
            fields, source, built, place, running = jobs.popleft()
            for field in fields if self._wanted or place[0] is None else ():
                try:
                    if field.attribute and plainly:
                        value = getattr(source, field.attribute)
                    else:
                        if clock() > pause_at:
                            await self.context.services.pace.give_way()
                            pause_at = clock() + SLICE_SECONDS
                        value = running or self._resolve(field, source, place)
                        if running or type(value) is types.CoroutineType:
                            value = await _until_set_aside(value, (field,), source, built, place)
                            if value is _SET_ASIDE:
                                continue
                    self._complete(field, value, (place, built, field.key, field.required[0]), 1)
                except Exception as error:
                    self._fail(error, field, (place, built, field.key, field.required[0]))
            if self.exceeded and self.plan.operation.operation is not OperationType.MUTATION:
                return
            if not jobs:
                # Time spent waiting for the database holds nobody up.
                left = pause_at - clock()
                jobs += await reads.read_next()
                pause_at = clock() + left
            elif clock() > pause_at:
                await self.context.services.pace.give_way()
                pause_at = clock() + SLICE_SECONDS

    def _resolve(self, field: Field, source: object, place: _Place) -> Any:
        if self.middleware or not field.function:
            return self._resolve_as_the_libraries_do(field, source, place)
        if place[0] is None and self.plan.operation.operation is OperationType.SUBSCRIPTION:
            return source
        return self._call(field, source)

    def _call(self, field: Field, source: object) -> Any:
        assert field.function is not None
        arguments = field.fixed_arguments
        if arguments is None and (arguments := self._arguments.get(field)) is None:
            arguments = self._arguments[field] = field.arguments(self.variables)
        if field.takes_info:
            return field.function(source, self._info, **arguments)
        return field.function(source, **arguments)

    def _resolve_as_the_libraries_do(self, field: Field, source: object, place: _Place) -> Any:
        """For introspection, and for every field if an extension wraps the resolvers."""
        path = None
        for key in _keys(place):
            path = Path(path, key, None)
        info = GraphQLResolveInfo(
            field.name,
            field.nodes,
            field.definition.type,
            field.parent,
            Path(path, field.key, field.parent.name),
            SCHEMA,
            self.plan.fragments,
            self.root,
            self.plan.operation,
            self.variables,
            self.context,
            cast(Any, inspect.isawaitable),
            None,
            cast(Any, None),
        )
        resolve = field.definition.resolve or default_field_resolver
        if self.middleware:
            resolve = self.middleware.get_field_resolver(resolve)
        value = resolve(source, info, **get_argument_values(field.definition, field.nodes[0], self.variables))
        return _in_own_context(value) if self.middleware and inspect.isawaitable(value) else value

    def _complete(self, field: Field, value: Any, place: _Place, depth: int) -> None:
        """`depth` is 1 for the field's own value, and 2 for an item of it."""
        _, container, key, required = place
        if value is None:
            if required:
                raise TypeError(f"Cannot return null for non-nullable field {field.parent.name}.{field.name}.")
        elif depth < len(field.required):
            self._complete_list(field, value, place, depth)
        elif field.serialize:
            # A price counts fields and not their length. One value may cross the limit, as the largest area does.
            if isinstance(value, str):
                if self._characters > MAX_REPLY_CHARACTERS:
                    self._stop(_REPLY_TOO_LARGE)
                self._characters += len(value)
            container[key] = field.serialize(value)
        else:
            selection = field.selection_for(value)
            # An object's fields are paid for before any of them is resolved.
            self._budget -= selection.cost
            if self._budget < 0:
                self._stop(self.plan.price.refusal)
            # A page is read even if none of its items is asked for, and then no price counts them.
            if type(value) is Connection and id(value.page) not in self._pages:
                self._pages.add(id(value.page))
                self._rows += len(value.page.items)
                if self._rows > MAX_ROWS:
                    self._stop(_TOO_MANY_ROWS)
            container[key] = built = selection.blank.copy()
            self._jobs.append((selection.fields, value, built, place, None))

    def _complete_list(self, field: Field, value: Any, place: _Place, depth: int) -> None:
        items = list(value)
        if field.serialize and _are_plain_ints(field, items):
            place[1][place[2]] = items
            return
        place[1][place[2]] = built = [None] * len(items)
        for index, item in enumerate(items):
            if type(item) is Later:
                self._jobs.append(((field.item(index),), None, built, place, item.__await__()))
                continue
            within = (place, built, index, field.required[depth])
            try:
                self._complete(field, item, within, depth + 1)
            except Exception as error:
                self._fail(error, field, within)

    def _stop(self, cause: Phrase) -> None:
        self.exceeded, self._wanted = cause, False

    def _fail(self, error: Exception, field: Field, place: _Place) -> None:
        """The null moves up to the nearest place that may hold one. What fails beneath a null is not reported."""
        above = place[0]
        while above:
            if above[1][above[2]] is None:
                return
            above = above[0]
        self._errors.append(located_error(error, field.nodes, _keys(place)))
        while place[3]:
            place = place[0]
        place[1][place[2]] = None


def _keys(place: _Place) -> list[str | int]:
    return [] if place[0] is None else [*_keys(place[0]), place[2]]


def _are_plain_ints(field: Field, items: list[Any]) -> bool:
    """Fifty times as quick as completing each, which matters for the numbers of all of a project's tasks."""
    is_int = str(field.definition.type).strip("[]!") == "Int"
    return is_int and set(map(type, items)) == {int} and min(items) in _INTS and max(items) in _INTS


@types.coroutine
def _until_set_aside(resolver: Any, *job: object) -> Generator[Any, Any, Any]:
    """Like `await resolver`, but when that asks for a read, the job joins those that wait for it."""
    try:
        awaited = resolver.send(None)
        while type(awaited) is not Waiting:
            try:
                sent = yield awaited
            except BaseException as error:
                awaited = resolver.throw(error)
            else:
                awaited = resolver.send(sent)
    except StopIteration as end:
        return end.value
    awaited.append((*job, resolver))
    return _SET_ASIDE


async def _in_own_context(value: Awaitable[Any]) -> Any:
    """As if it had a task of its own. Tracers keep the current span in a context variable."""

    @types.coroutine
    def steps() -> Generator[Any, Any, Any]:
        context, inner = contextvars.copy_context(), value.__await__()
        try:
            awaited = context.run(inner.send, None)
            while True:
                try:
                    sent = yield awaited
                except BaseException as error:
                    awaited = context.run(inner.throw, error)
                else:
                    awaited = context.run(inner.send, sent)
        except StopIteration as end:
            return end.value

    return await steps()
