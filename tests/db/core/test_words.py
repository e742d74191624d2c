import ast
import json
import pickle
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import numpy as np
import pytest
from graphql import GraphQLEnumType

import db
from db.core.words import say
from db.mapping.states import TaskState
from server.transport.plan import SCHEMA

ROOT = Path(db.__file__).parents[1]
ENUMS = [kind for name, kind in SCHEMA.type_map.items() if isinstance(kind, GraphQLEnumType) and name[:2] != "__"]


@pytest.fixture(scope="module")
def calls():
    """Every call of `say` in the product, by its place."""
    found = {
        f"{path.relative_to(ROOT)}:{node.lineno}:{node.col_offset}": node
        for package in ("db", "jobs", "server")
        for path in (ROOT / package).rglob("*.py")
        if "say(" in (source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "say"
    }
    assert len(found) > 200
    return found


def test_keys_and_templates_are_literals(calls):
    for place, call in calls.items():
        assert [type(argument) for argument in call.args] == [ast.Constant, ast.Constant], place


def test_a_key_has_one_template_and_a_template_one_key(calls):
    templates, keys = defaultdict(set), defaultdict(set)
    for call in calls.values():
        key, template = map(ast.literal_eval, call.args)
        templates[key].add(template)
        keys[template].add(key)
    assert [several for several in (*templates.values(), *keys.values()) if len(several) > 1] == []


def test_the_fields_of_a_template_are_its_parameters(calls):
    for place, call in calls.items():
        fields = {name for _, name, _, _ in Formatter().parse(ast.literal_eval(call.args[1])) if name is not None}
        assert fields == {keyword.arg for keyword in call.keywords}, place


def test_a_phrase_gives_english_and_plain_json():
    cause = say("inner", "{state:words}, {count:,}, {x:.3g}.", state=TaskState.TO_MAP, count=np.int64(1200), x=1 / 8)
    phrase = pickle.loads(pickle.dumps(say("outer", "In {names}: {cause}", names=["{cause}", "b"], cause=cause)))
    assert str(phrase) == "In {cause}, b: waiting to be mapped, 1,200, 0.125."
    assert json.loads(json.dumps(phrase.parameters)) == {
        "names": ["{cause}", "b"],
        "cause": {"key": "inner", "parameters": {"state": "TO_MAP", "count": 1200, "x": 0.125}},
    }


def test_no_template_holds_a_constant(calls):
    # OSM is also what people call it.
    constants = {name for kind in ENUMS for name in kind.values} - {"OSM"}
    for place, call in calls.items():
        # Backticks mark what a programmer is to type.
        prose = re.sub(r"`[^`]*`", "", ast.literal_eval(call.args[1]))
        assert [word for word in re.findall(r"\b[A-Z_]{2,}\b", prose) if word in constants or "_" in word] == [], place


def test_a_constant_is_spelt_out_in_the_sentence_and_kept_in_the_parameters():
    members = [
        kind[name]
        for kind in (each.extensions["strawberry-definition"].wrapped_cls for each in ENUMS)
        for name in kind.__members__
    ]
    assert TaskState.LOCKED_FOR_MAPPING in members
    for member in members:
        phrase = say("both", "{one}; {many}", one=member, many=[member, member])
        assert not re.search("[A-Z_]", str(phrase))
        assert phrase.parameters == {"one": member.name, "many": [member.name] * 2}
