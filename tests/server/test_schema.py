from pathlib import Path

from graphql import GraphQLInputObjectType, GraphQLInterfaceType, GraphQLObjectType

from server.api.schema import schema
from server.transport.operations import SCHEMA

ROOT = Path(__file__).parents[2]


def test_schema_graphql_is_current():
    assert (ROOT / "schema.graphql").read_text() == schema.as_str() + "\n", (
        "Run `uv run python -m server.api.schema > schema.graphql`."
    )


def test_every_type_and_field_has_a_description():
    bare = []
    for name, kind in SCHEMA.type_map.items():
        if not name.startswith("__"):
            with_fields = isinstance(kind, GraphQLObjectType | GraphQLInterfaceType | GraphQLInputObjectType)
            parts = {name: kind} | {
                f"{name}.{key}": field for key, field in (kind.fields if with_fields else {}).items()
            }
            bare += [label for label, part in parts.items() if not part.description]
    assert bare == []
