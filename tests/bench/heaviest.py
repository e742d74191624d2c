"""For each field that a query can reach, the heaviest request that the limits allow, made from the schema."""

from collections import defaultdict
from dataclasses import dataclass

from graphql import (
    get_named_type,
    is_abstract_type,
    is_leaf_type,
    is_required_argument,
    parse,
)

from db.core.paging import MAX_PAGE
from server.transport.errors import RequestError
from server.transport.operations import SCHEMA
from server.transport.pricing import MAX_ALIASES, MAX_COST, Price
from tests.support.full_site import good_arguments, written

_MOST_STEPS = 7
_PAGE_SIZES = (MAX_PAGE, 700, 500, 300, 200, 150, 100, 70, 50, 30, 20, 10, 5, 2, 1)


@dataclass(frozen=True)
class Step:
    name: str
    field: object
    project: int

    @property
    def target(self):
        return get_named_type(self.field.type)

    def call(self, page):
        good = good_arguments(self.name, self.field) | ({"number": self.project} if self.name == "project" else {})
        given = {key: good[key] for key, argument in self.field.args.items() if is_required_argument(argument)}
        given |= {"first": page} if "first" in self.field.args else {}
        listed = ", ".join(f"{key}: {written(value, literal=True)}" for key, value in given.items())
        return f"{self.name}({listed})" if given else self.name


async def heaviest_requests(client, project):
    """By `Type.field`. Each type is reached by the way that gives the most objects of it on the client's site."""
    requests = {}
    for kind, path in (await _widest_paths(client, project)).items():
        for name, field in kind.fields.items():
            if query := _heaviest(path, Step(name, field, project)):
                requests[f"{kind.name}.{name}"] = query
    return requests


async def _widest_paths(client, project):
    paths, widths = {SCHEMA.query_type: ()}, defaultdict(lambda: -1)
    newest = dict(paths)
    for _ in range(_MOST_STEPS):
        reached, newest = newest, {}
        for kind, path in reached.items():
            for name, field in kind.fields.items():
                step = Step(name, field, project)
                if is_leaf_type(step.target) or is_abstract_type(step.target):
                    continue
                longer = (*path, step)
                # One page on the way is enough to fill the limit, and paths would otherwise only grow.
                if step.target in paths and sum("first" in each.field.args for each in longer) > 1:
                    continue
                width = (await client.post(_query(longer, "__typename", 30))).text.count('"__typename"')
                if width > widths[step.target]:
                    paths[step.target] = newest[step.target] = longer
                    widths[step.target] = width
    return paths


def _heaviest(path, last):
    """The largest pages that pass, and then as many aliases of the field as pass."""
    for page in _PAGE_SIZES:
        call = last.call(page) + beneath(last.target)
        heaviest = None
        for aliases in (1, 2, 3, 5, 8, 12, 18, 25, 33, MAX_ALIASES):
            query = _query(path, " ".join(f"a{n}: {call}" for n in range(aliases)), page)
            if not _allowed(query):
                break
            heaviest = query
        if heaviest:
            return heaviest
    return None


def beneath(kind):
    if is_leaf_type(kind):
        return ""
    return " { nodes { __typename } }" if "nodes" in kind.fields else " { __typename }"


def _query(path, selection, page):
    return "{ " + "".join(f"{step.call(page)} {{ " for step in path) + selection + " }" * (len(path) + 1)


def _allowed(query):
    try:
        return Price(SCHEMA, parse(query, no_location=True).definitions[0], {}, {}).most <= MAX_COST
    except RequestError:
        return False
