"""What an operation asks for, worked out once and used for every request with the same text.

graphql-core and Strawberry would collect fields, look up resolvers and convert arguments anew for each row.
"""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import cache
from math import inf
from typing import Any

from graphql import (
    ArgumentNode,
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    GraphQLEnumType,
    GraphQLLeafType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    Node,
    OperationDefinitionNode,
    OperationType,
    VariableNode,
    Visitor,
    get_argument_values,
    get_named_type,
    is_leaf_type,
    print_ast,
    visit,
)
from graphql.execution import VariableValues
from graphql.execution.collect_fields import FieldDetails, FragmentDetails, collect_fields, collect_subfields
from strawberry.types.arguments import convert_arguments

from server.api.schema import schema
from server.transport.errors import too_large
from server.transport.pricing import MAX_COST, Price, cost_of

# Strawberry has no public way to graphql-core's schema, so pyproject.toml bounds its version.
SCHEMA = schema._schema


class _Variables(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.names: set[str] = set()

    def enter_variable(self, node: VariableNode, *_: object) -> None:
        self.names.add(node.name.value)


def variables_in(*nodes: Node) -> list[str]:
    found = _Variables()
    for node in nodes:
        visit(node, found)
    return sorted(found.names)


class _Shaping(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.names: set[str] = set()

    def enter_argument(self, node: ArgumentNode, *_: object) -> None:
        if node.name.value in ("if", "first") and isinstance(node.value, VariableNode):
            self.names.add(node.value.name.value)


class Document:
    def __init__(self, node: DocumentNode) -> None:
        self.node = node
        self.fragments = {
            each.name.value: each for each in node.definitions if isinstance(each, FragmentDefinitionNode)
        }
        visit(node, found := _Shaping())
        self._shaping = {
            _name_of(each): sorted(found.names.intersection(_numbers_and_truths(each)))
            for each in node.definitions
            if isinstance(each, OperationDefinitionNode)
        }

    def shaping_of(self, operation: OperationDefinitionNode) -> list[str]:
        """The variables that decide which fields are asked for, and at what price."""
        return self._shaping[_name_of(operation)]


def _name_of(operation: OperationDefinitionNode) -> str | None:
    return operation.name.value if operation.name else None


def _numbers_and_truths(operation: OperationDefinitionNode) -> Iterator[str]:
    """No other variable can shape it, although one of the same name may shape another operation of its document."""
    for each in operation.variable_definitions or ():
        if print_ast(each.type).removesuffix("!") in ("Int", "Boolean"):
            yield each.variable.name.value


class Plan:
    """It holds for all requests that give the operation's shaping variables these values."""

    def __init__(self, document: Document, operation: OperationDefinitionNode, variables: VariableValues) -> None:
        self.operation, self.fragments = operation, document.fragments
        self.price = price = Price(SCHEMA, operation, self.fragments, variables)
        # Nested pages are seldom all full, so a query may try. Stopping anything else halfway would lose its result.
        if (price.least if operation.operation is OperationType.QUERY else price.most) > MAX_COST:
            raise too_large(price.refusal)
        self.budget = MAX_COST if price.most > MAX_COST else inf
        """The cost at which the executor stops."""
        shaping = VariableValues(
            *({name: part[name] for name in document.shaping_of(operation) if name in part} for part in variables)
        )
        self._collecting = (SCHEMA, {name: FragmentDetails(node) for name, node in self.fragments.items()}, shaping)
        root = SCHEMA.get_root_type(operation.operation)
        assert root is not None
        self.root = Selection(self, root, collect_fields(*self._collecting, root, operation).grouped_field_set)

    def beneath(self, kind: GraphQLObjectType, details: list[FieldDetails]) -> "Selection":
        return Selection(
            self, kind, collect_subfields(*self._collecting, self.operation, kind, details).grouped_field_set
        )


class Selection:
    """The fields that are asked of an object of one type."""

    def __init__(self, plan: Plan, kind: GraphQLObjectType, grouped: Mapping[str, list[FieldDetails]]) -> None:
        self.fields = [Field(plan, kind, key, details) for key, details in grouped.items()]
        self.cost = sum(cost_of(field.name, field.definition) for field in self.fields)
        self.blank = dict.fromkeys(grouped)
        """A reply keeps the order of the query, whichever field is ready first."""


class Field:
    def __init__(self, plan: Plan, parent: GraphQLObjectType, key: str, details: list[FieldDetails]) -> None:
        self._plan, self._details = plan, details
        self.key: Any = key
        """Where its value goes: a name in an object or, for an `item`, an index in a list."""
        self.parent = parent
        self.nodes: list[FieldNode] = [each.node for each in details]
        self.name = self.nodes[0].name.value
        definition = SCHEMA.get_field(parent, self.name)
        assert definition is not None
        self.definition = definition
        self.required = _required_at_each_depth(definition.type)
        """For the value and then, if it is a list, for its items."""
        self._kind: Any = get_named_type(definition.type)
        self.serialize = _serializer(self._kind) if is_leaf_type(self._kind) else None
        self._selections: dict[type, Selection] = {}

        self._declared = declared = definition.extensions.get("strawberry-definition")
        resolver = declared and declared.base_resolver
        self.attribute: str | None = declared.python_name if declared and not resolver else None
        self.function: Callable[..., Any] | None = resolver.wrapped_func if resolver else None
        """Both are None for the fields of introspection."""
        self.takes_info = bool(resolver and resolver.info_parameter)
        self.fixed_arguments: dict[str, Any] | None = None
        """Known after the first call, if no request and no resolver can change them."""
        self._takes_variables = bool(variables_in(*(self.nodes[0].arguments or ())))

    def arguments(self, variables: VariableValues) -> dict[str, Any]:
        """For `function`."""
        assert self._declared is not None
        given = get_argument_values(self.definition, self.nodes[0], variables)
        converted = convert_arguments(given, self._declared.arguments, _SCALARS, schema.config)
        if not self._takes_variables and all(isinstance(value, int | str | None) for value in converted.values()):
            self.fixed_arguments = converted
        return converted

    def item(self, index: int) -> "Field":
        """One item of this field's list, as a field of that list."""
        item = copy(self)
        item.key, item.required, item.attribute = index, self.required[1:], None
        return item

    def selection_for(self, value: object) -> Selection:
        if (selection := self._selections.get(type(value))) is None:
            kind = self._kind
            if not isinstance(kind, GraphQLObjectType):
                kind = SCHEMA.get_type(value.__strawberry_definition__.name)  # type: ignore[attr-defined]
            selection = self._selections[type(value)] = self._plan.beneath(kind, self._details)
        return selection


_SCALARS = schema.schema_converter.scalar_registry


def _required_at_each_depth(kind: Any) -> tuple[bool, ...]:
    required = isinstance(kind, GraphQLNonNull)
    kind = kind.of_type if required else kind
    return (required, *_required_at_each_depth(kind.of_type)) if isinstance(kind, GraphQLList) else (required,)


@cache
def _serializer(kind: GraphQLLeafType) -> Callable[[Any], Any]:
    # Strawberry searches an enum's values one by one.
    return cache(kind.coerce_output_value) if isinstance(kind, GraphQLEnumType) else kind.coerce_output_value
