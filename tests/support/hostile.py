"""Values that no argument expects. The first few of each list are the likeliest to get far."""

import base64
import json

from graphql import GraphQLEnumType, GraphQLInputObjectType, GraphQLList, get_nullable_type

from server.api.core.ids import decode, encode
from tests.support.full_site import DISTRICT, Raw

NUL, SURROGATE = "a\x00b", "a\ud800b"
TEXTS = [NUL, SURROGATE, "", " ", "%_\\", "'\";--{0}%s:a", "\u202e\r\n\U0010ffff", "²٣", "İ" * 200, "ﷺ" * 3_000]
NUMBERS = [-(2**31), 2**31 - 1, 0, -1, 2**15, 2**31, 2**63, Raw("9" * 5_000), Raw("1e999"), 0.5]
_FLOATS = [1e308, Raw("1e999"), -1e308, 5e-324, 10**30, Raw("9" * 5_000), Raw("NaN")]
_MOMENTS = ["9000-12-31T23:59:59-23:59", "1900-01-01T00:00:00+23:59", "0001-01-01T00:00:00+01:00", NUL, SURROGATE, 1]
_EXTREMES = [2**63 - 1, 2**31 - 1, -(2**63) + 1, 2**31, 0, 2**63]
_OTHERS = [NUL, SURROGATE, 10**30, Raw("1e999"), Raw("9" * 5_000), Raw("[" * 900 + "]" * 900), [], {}, True]
_JSON = [*({"a": other} for other in _OTHERS), *_OTHERS]
_GEOJSON = [
    DISTRICT | {"properties": {"name": NUL}},
    # As text, a surrogate gets past the request's own parser.
    json.dumps(DISTRICT | {"properties": {"name": SURROGATE}}),
    json.dumps(DISTRICT | {"type": SURROGATE}),
    *(DISTRICT | {key: other} for key in ("type", "geometry", "properties", "crs") for other in _OTHERS),
    *(DISTRICT | {"properties": {"name": other}} for other in _OTHERS),
    *({"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [other, other]]]} for other in [*_FLOATS, *_OTHERS]),
    *_OTHERS,
]
_FILES = [
    {"name": name, "base64": content}
    for name, content in [("a", NUL), ("a", "é"), ("a", ""), (NUL, base64.b64encode(b"PK\x03\x04\x00").decode())]
]


def forged(real):
    """Ids or cursors that differ from a real one in their numbers, their length or their kind."""
    kind, numbers = decode(real) or ("Project", (1,))
    return [
        *(encode(kind, *[extreme] * len(numbers)) for extreme in _EXTREMES),
        *(encode(kind, *numbers[:-1], extreme) for extreme in _EXTREMES if len(numbers) > 1),
        encode(kind, *numbers, 1),
        encode(kind, *numbers[:-1]),
        encode("Nothing", *numbers),
        real[:-1],
        *(NUL, SURROGATE, "", "é", "²", "9" * 19, "9" * 5_000, 2**64),
    ]


def spoilt(kind, good, most):
    """Values of a type that differ from `good` in one place, with `most` for each place."""
    match kind := get_nullable_type(kind):
        case GraphQLList():
            good = good or [None]
            items = spoilt(kind.of_type, good[0], most)
            return [*([item, *good[1:]] for item in items), *[[], good * 2, [*good, None], good * 1_001][: most - 1]]
        case GraphQLInputObjectType(name="AreaInput"):
            return [{}, *({"geojson": each} for each in _GEOJSON[:most]), *({"file": each} for each in _FILES[:most])]
        case GraphQLInputObjectType():
            fields = {key: field.type for key, field in kind.fields.items()}
            return one_spoilt(fields, good, most) if good else []
        case GraphQLEnumType():
            return [NUL][: most // 3]
    if kind.name == "ID":
        return forged(good)[:most]
    by_type = {"String": TEXTS, "Int": NUMBERS, "Float": _FLOATS, "DateTime": _MOMENTS, "JSON": _JSON}
    return (by_type | {"Boolean": [not good][: most // 3]})[kind.name][:most]


def one_spoilt(kinds, good, most):
    return [
        good | {key: value}
        for key, kind in kinds.items()
        if key in good
        for value in [*spoilt(kind, good[key], most), *[None][: most // 3]]
    ]
