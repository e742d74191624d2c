"""Limits on an operation's shape and cost, applied before it runs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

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

from db.core.paging import MAX_PAGE
from db.core.words import say
from server.transport.errors import too_large

MAX_DEPTH = 15
MAX_ALIASES = 50
MAX_COST = 100_000
MAX_SELECTIONS = 1_000
MAX_REPEATS = 100
MAX_LIST_ITEMS = 50_000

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


@dataclass
class _Price:
    """Walks an operation with its fragments spread out, so that they cost what their fields would inline."""

    schema: GraphQLSchema
    fragments: Mapping[str, FragmentDefinitionNode]
    variables: Any
    cost: int = 0
    aliases: int = 0
    visited: int = 0

    def add(self, selections: SelectionSetNode, parent: Any, depth: int, times: int, page: int) -> None:
        for node in selections.selections:
            self.visited += 1
            if self.visited > 5 * MAX_SELECTIONS:
                raise too_large(
                    say(
                        "fragments_spread_too_far",
                        "The fragments spread to more than {most:,} selections.",
                        most=5 * MAX_SELECTIONS,
                    )
                )
            if isinstance(node, FieldNode):
                self._add_field(node, parent, depth, times, page)
                continue
            assert isinstance(node, FragmentSpreadNode | InlineFragmentNode)
            fragment = self.fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            condition = fragment.type_condition
            on = self.schema.get_type(condition.name.value) if condition else parent
            self.add(fragment.selection_set, on, depth, times, page)

    def _add_field(self, node: FieldNode, parent: Any, depth: int, times: int, page: int) -> None:
        name = node.name.value
        field = self.schema.get_field(parent, name)
        assert field is not None
        definition = field.extensions.get("strawberry-definition")
        price = definition.metadata if definition else {}
        # Introspection has its own limit on depth, and long lists that an alias would repeat.
        introspecting = parent.name.startswith("__")
        self.cost += times * _INTROSPECTION_COST.get(name, price.get("cost", 1))
        self.cost += 5_000 if introspecting and node.alias else 0
        self.aliases += node.alias is not None
        if self.aliases > MAX_ALIASES:
            raise too_large(say("too_many_aliases", "The operation has more than {most} aliases.", most=MAX_ALIASES))
        if depth > MAX_DEPTH and not introspecting:
            raise too_large(say("operation_too_deep", "The operation is nested more than {most} deep.", most=MAX_DEPTH))
        if node.selection_set:
            times *= page if name in _PAGED else price.get("items", 1)
            self.add(node.selection_set, get_named_type(field.type), depth + 1, times, self._page(field, node))

    def _page(self, field: GraphQLField, node: FieldNode) -> int:
        if "first" not in field.args:
            return 1
        first: int = get_argument_values(field, node, self.variables)["first"]
        if first > MAX_PAGE:
            raise too_large(say("page_too_large", "A page holds at most {most:,} items.", most=MAX_PAGE))
        return max(first, 0)


def limit_cost(
    schema: GraphQLSchema,
    operation: OperationDefinitionNode,
    fragments: Mapping[str, FragmentDefinitionNode],
    variables: Any,
) -> int:
    """The number of selections, with the fragments spread out."""
    price = _Price(schema, fragments, variables)
    price.add(operation.selection_set, schema.get_root_type(operation.operation), 1, 1, 1)
    if price.cost > MAX_COST:
        raise too_large(
            say(
                "cost_too_high",
                "The operation's cost is {cost:,}, and the limit is {most:,}. "
                "Ask for smaller pages with `first`, or for fewer fields.",
                cost=price.cost,
                most=MAX_COST,
            )
        )
    return price.visited
