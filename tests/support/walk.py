"""Operations made from the schema itself, so that a field added later is covered without anyone remembering."""

import itertools
import json
import re
from collections import deque

from graphql import (
    GraphQLEnumType,
    GraphQLInputObjectType,
    GraphQLInterfaceType,
    GraphQLList,
    get_named_type,
    get_nullable_type,
    is_leaf_type,
    is_required_argument,
    is_required_input_field,
)

from server.api.core.ids import decode
from server.transport.operations import SCHEMA

_SCALARS = {
    "Int": "1",
    "Boolean": "true",
    "DateTime": '"2999-01-01T00:00:00Z"',
    "JSON": "{}",
    "GeoJSON": '{type: "Polygon", coordinates: [[[34, -21], [36, -21], [36, -19], [34, -19], [34, -21]]]}',
}
_BY_NAME = {"bbox": "[-180, -85, 180, 85]", "first": "2", "language": '"fr"', "languages": '["fr"]'}
_NEVER = {"after", "key", "file"}


class Walk:
    """Every number is 1, every text is `word`, and each of `ids` is tried wherever an id goes."""

    def __init__(self, word, ids):
        self.word, self.ids = word, ids

    async def crawl(self, client, roots=None):
        """Every query and its reply. From each root field, or each of `roots`, each type that turns up has all its
        fields asked."""
        replies = {}
        for name in roots or SCHEMA.query_type.fields:
            root, seen = SCHEMA.query_type.fields[name], set()
            waiting = deque(([call], get_named_type(root.type)) for call in self._calls(name, root))
            while waiting:
                path, kind = waiting.popleft()
                if kind.name in seen and len(path) > 1:
                    continue
                asked = {}
                for selection in self._selections(kind):
                    query = _nest(["", *path], selection)
                    asked[query] = (await client.post(query)).json()
                    if "__typename" not in json.dumps(list(asked.values())):
                        break
                replies |= asked
                found = set(re.findall(r'"__typename": "(\w+)"', json.dumps(list(asked.values()))))
                if isinstance(kind, GraphQLInterfaceType):
                    waiting.extend(([*path, f"... on {name}"], SCHEMA.get_type(name)) for name in sorted(found))
                elif kind.name in found:
                    seen.add(kind.name)
                    for step, target in self._steps(kind):
                        if (item := _item(target)).name in found:
                            waiting.append(([*path, step] + ["nodes"] * (item is not target), item))
        return replies

    def operations(self, operation):
        """Each mutation or subscription."""
        root = SCHEMA.mutation_type if operation == "mutation" else SCHEMA.subscription_type
        for name, field in root.fields.items():
            for call in self._calls(name, field):
                yield _nest([operation, call], self._selections(get_named_type(field.type))[0])

    def _selections(self, kind):
        """Steps that take an id go alone, because a wrong id is an error that would blank the whole reply."""
        steps = [_nest([step], self._leaves(target)) for step, target in self._steps(kind)]
        alone = [step for step in steps if any(json.dumps(id) in step for id in self.ids)]
        return [" ".join([self._leaves(kind), *(step for step in steps if step not in alone)]), *alone]

    def _steps(self, kind):
        for name, field in kind.fields.items():
            if not is_leaf_type(target := get_named_type(field.type)):
                for index, call in enumerate(self._calls(name, field)):
                    yield f"{name}{index}: {call}" if index else call, target

    def _leaves(self, kind):
        fields = [item for item in kind.fields.items() if is_leaf_type(get_named_type(item[1].type))]
        leaves = ["__typename", *(next(self._calls(name, field)) for name, field in fields)]
        if _item(kind) is not kind:
            leaves.append(_nest(["nodes"], self._leaves(_item(kind))))
        return " ".join(leaves)

    def _calls(self, name, field):
        """With the arguments that it needs, and with all that it takes."""
        calls = {}
        for everything, id in itertools.product((False, True), self._ids_for(field)):
            given = [
                f"{key}: {_BY_NAME.get(key) or self._value(argument.type, id, everything)}"
                for key, argument in field.args.items()
                if key == "first" or is_required_argument(argument) or (everything and key not in _NEVER)
            ]
            calls[f"{name}({', '.join(given)})" if given else name] = None
        return iter(calls)

    def _ids_for(self, field):
        """An argument that is named after a kind of thing gets only that kind's id, to keep the walk short."""
        names = {
            "user" if key == "by" else key
            for key, given in field.args.items()
            if str(get_named_type(given.type)) == "ID"
        }
        fitting = [id for id in self.ids if decode(id)[0].lower() in names]
        return fitting if len(fitting) == len(names) == 1 else self.ids

    def _value(self, kind, id, everything):
        kind = get_nullable_type(kind)
        if isinstance(kind, GraphQLList):
            return f"[{self._value(kind.of_type, id, everything)}]"
        if isinstance(kind, GraphQLEnumType):
            return next(iter(kind.values))
        if isinstance(kind, GraphQLInputObjectType):
            given = [
                f"{key}: {_BY_NAME.get(key) or self._value(field.type, id, everything)}"
                for key, field in kind.fields.items()
                if is_required_input_field(field) or (everything and key not in _NEVER)
            ]
            return f"{{{', '.join(given)}}}"
        return (_SCALARS | {"ID": json.dumps(id), "String": json.dumps(self.word)})[kind.name]


def _item(kind):
    return get_named_type(kind.fields["nodes"].type) if "nodes" in kind.fields else kind


def _nest(path, leaves):
    return "".join(f"{step} {{ " for step in path) + leaves + " }" * len(path)
