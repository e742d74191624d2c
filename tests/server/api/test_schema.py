import pytest
from graphql import GraphQLInputObjectType, GraphQLInterfaceType, GraphQLObjectType, build_schema, find_breaking_changes

from server.api.schema import schema
from server.transport.operations import SCHEMA
from tests.support.paths import CHECKOUT

CONTRACT = CHECKOUT.parent / "shared" / "contract.graphql"


def test_schema_graphql_is_current():
    assert (CHECKOUT / "schema.graphql").read_text() == schema.as_str() + "\n", (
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


@pytest.mark.skipif(not CONTRACT.exists(), reason="The contract is not beside this checkout.")
def test_the_schema_keeps_the_contract():
    published = build_schema((CHECKOUT / "schema.graphql").read_text())
    assert find_breaking_changes(build_schema(CONTRACT.read_text()), published) == []
