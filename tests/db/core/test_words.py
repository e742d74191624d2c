import ast
import json
import pickle
from collections import defaultdict
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

import db
from db.core.words import say
from db.mapping.states import TaskState

ROOT = Path(db.__file__).parents[1]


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
    assert str(phrase) == "In {cause}, b: to map, 1,200, 0.125."
    assert json.loads(json.dumps(phrase.parameters)) == {
        "names": ["{cause}", "b"],
        "cause": {"key": "inner", "parameters": {"state": "TO_MAP", "count": 1200, "x": 0.125}},
    }
