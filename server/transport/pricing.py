"""Limits on an operation's shape, applied before it runs, and what it can cost."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, TypeAlias

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    Visitor,
    get_argument_values,
    get_named_type,
    get_nullable_type,
    type_from_ast,
    visit,
)

from db.core.paging import MAX_PAGE, page_too_large
from db.core.words import Phrase, say
from server.transport.errors import too_large

MAX_DEPTH = 15
MAX_ALIASES = 50
MAX_COST = 100_000
MAX_SELECTIONS = 1_000
MAX_REPEATS = 100
MAX_LIST_ITEMS = 50_000

_Path: TypeAlias = tuple[str, ...]

_PAGED = ("nodes", "edges")
_INTROSPECTION_COST = {"__schema": 30_000, "__type": 1_000}


class _Census(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.names: Counter[str] = Counter()

    def enter_field(self, node: FieldNode, *_: object) -> None:
        self.names[(node.alias or node.name).value] += 1

    def enter_fragment_spread(self, *_: object) -> None:
        self.names["..."] += 1


def limit_size(document: DocumentNode) -> None:
    """Comes before validation, which compares every pair of fragments and of fields with the same name."""
    census = _Census()
    visit(document, census)
    if census.names.total() > MAX_SELECTIONS:
        raise too_large(
            say("too_many_selections", "The document has more than {most:,} selections.", most=MAX_SELECTIONS)
        )
    for name, count in census.names.most_common(1):
        if count > MAX_REPEATS:
            raise too_large(
                say(
                    "too_many_repeats", "The document has `{name}` more than {most} times.", name=name, most=MAX_REPEATS
                )
            )


def limit_lists(schema: GraphQLSchema, operation: OperationDefinitionNode, variables: Mapping[str, Any]) -> None:
    """Comes before coercion, which visits every item. What lies inside a JSON or GeoJSON value does not count."""
    waiting: list[tuple[Any, Any]] = [
        (type_from_ast(schema, definition.type), value)
        for definition in operation.variable_definitions or ()
        if isinstance(value := variables.get(definition.variable.name.value), list | dict)
    ]
    items = 0
    while waiting:
        kind, value = waiting.pop()
        kind = get_nullable_type(kind)
        if isinstance(kind, GraphQLList):
            values = value if isinstance(value, list) else [value]
            if (items := items + len(values)) > MAX_LIST_ITEMS:
                raise too_large(
                    say(
                        "too_many_list_items",
                        "The variables' lists have more than {most:,} items.",
                        most=MAX_LIST_ITEMS,
                    )
                )
            waiting += ((kind.of_type, each) for each in values)
        elif isinstance(kind, GraphQLInputObjectType) and isinstance(value, dict):
            waiting += ((field.type, value[name]) for name, field in kind.fields.items() if name in value)


def cost_of(name: str, field: GraphQLField) -> int:
    return _INTROSPECTION_COST.get(name) or _declared(field).get("cost", 1)


def _declared(field: GraphQLField) -> Mapping[str, int]:
    definition = field.extensions.get("strawberry-definition")
    return definition.metadata if definition else {}


@dataclass(frozen=True, slots=True)
class _List:
    path: _Path
    size: int
    """The most items that it holds."""
    paged: bool


class Price:
    """What an operation costs if all its lists are full. Fragments cost what their fields would inline."""

    def __init__(
        self,
        schema: GraphQLSchema,
        operation: OperationDefinitionNode,
        fragments: Mapping[str, FragmentDefinitionNode],
        variables: Any,
    ) -> None:
        """Raises RequestError if the operation is past a limit on its shape."""
        self._schema, self._fragments = schema, fragments
        self._aliases = 0
        self.selections = 0
        """With the fragments spread out."""
        self._costs: Counter[tuple[_Path, tuple[_List, ...]]] = Counter()
        """By the field that a refusal would blame, and the lists that multiply the cost."""
        self._add(operation.selection_set, schema.get_root_type(operation.operation), variables, (), (), None)
        self.most = self._total(lambda each: each.size)
        self.least = self._total(lambda each: min(each.size, 1))
        """With one item in each list."""

    @cached_property
    def refusal(self) -> Phrase:
        """For an operation that costs too much. Its advice holds however full the lists are."""
        blame: Counter[_Path] = Counter()
        for (path, lists), cost in self._costs.items():
            blame[path] += cost * prod(each.size for each in lists)
        costliest = blame.most_common(1)[0][0]
        field = ".".join(costliest)
        if first := self._fitting(lambda page: page.path == costliest):
            return say(
                "cost_too_high",
                "The operation can cost {cost:,}, and the limit is {most:,}. "
                "`{field}` costs most, and would fit with `first: {first}`.",
                cost=self.most,
                most=MAX_COST,
                field=field,
                first=first,
            )
        if first := self._fitting(lambda _: True):
            return say(
                "cost_too_high_in_all_pages",
                "The operation can cost {cost:,}, and the limit is {most:,}. "
                "`{field}` costs most. It would fit if no page were larger than `first: {first}`.",
                cost=self.most,
                most=MAX_COST,
                field=field,
                first=first,
            )
        return say(
            "cost_too_high_for_any_page",
            "The operation can cost {cost:,}, and the limit is {most:,}. `{field}` costs most. Ask for less at once.",
            cost=self.most,
            most=MAX_COST,
            field=field,
        )

    def _fitting(self, shrinks: Callable[[_List], bool]) -> int:
        """The largest size for those pages at which the operation is within the limit, or 0."""

        def cost_at(first: int) -> int:
            return self._total(lambda each: min(each.size, first) if each.paged and shrinks(each) else each.size)

        return bisect_right(range(1, MAX_PAGE + 1), MAX_COST, key=cost_at)

    def _total(self, size: Callable[[_List], int]) -> int:
        return sum(cost * prod(map(size, lists)) for (_, lists), cost in self._costs.items())

    def _add(
        self,
        selections: SelectionSetNode,
        parent: Any,
        variables: Any,
        path: _Path,
        lists: tuple[_List, ...],
        page: _List | None,
    ) -> None:
        """`lists` are those that the selections lie in, and `page` is there if they are a connection's."""
        for node in selections.selections:
            self.selections += 1
            if self.selections > 5 * MAX_SELECTIONS:
                raise too_large(
                    say(
                        "fragments_spread_too_far",
                        "The fragments spread to more than {most:,} selections.",
                        most=5 * MAX_SELECTIONS,
                    )
                )
            if isinstance(node, FieldNode):
                self._add_field(node, parent, variables, (*path, (node.alias or node.name).value), lists, page)
                continue
            assert isinstance(node, FragmentSpreadNode | InlineFragmentNode)
            fragment = self._fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            condition = fragment.type_condition
            on = self._schema.get_type(condition.name.value) if condition else parent
            self._add(fragment.selection_set, on, variables, path, lists, page)

    def _add_field(
        self,
        node: FieldNode,
        parent: Any,
        variables: Any,
        path: _Path,
        lists: tuple[_List, ...],
        page: _List | None,
    ) -> None:
        name = node.name.value
        field = self._schema.get_field(parent, name)
        assert field is not None
        # Introspection has its own limit on depth, and long lists that an alias would repeat.
        introspecting = parent.name.startswith("__")
        blamed = next((each.path for each in reversed(lists) if each.paged), lists[-1].path if lists else path)
        self._costs[blamed, lists] += cost_of(name, field) + (5_000 if introspecting and node.alias else 0)
        self._aliases += node.alias is not None
        if self._aliases > MAX_ALIASES:
            raise too_large(say("too_many_aliases", "The operation has more than {most} aliases.", most=MAX_ALIASES))
        if len(path) > MAX_DEPTH and not introspecting:
            raise too_large(say("operation_too_deep", "The operation is nested more than {most} deep.", most=MAX_DEPTH))
        if not node.selection_set:
            return
        if page and name in _PAGED:
            lists = (*lists, page)
        elif (items := _declared(field).get("items", 1)) > 1:
            lists = (*lists, _List(path, items, paged=False))
        own_page = _List(path, _page_size(field, node, variables), paged=True) if "first" in field.args else None
        self._add(node.selection_set, get_named_type(field.type), variables, path, lists, own_page)


def _page_size(field: GraphQLField, node: FieldNode, variables: Any) -> int:
    first: int = get_argument_values(field, node, variables)["first"]
    if first > MAX_PAGE:
        raise too_large(page_too_large().phrase)
    return max(first, 0)
