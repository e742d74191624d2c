import math

import pytest
import shapely

from db.core.errors import ErrorCode, Refusal
from db.geometry.area import box_geometry


@pytest.mark.parametrize(
    ("bbox", "expected"),
    [
        ((1, 2, 3, 4), shapely.box(1, 2, 3, 4)),
        ((170, 2, -170, 4), shapely.box(170, 2, 180, 4) | shapely.box(-180, 2, -170, 4)),
        ((1, 2, 1, 2), shapely.Point(1, 2)),
        ((1, 2, 1, 4), shapely.LineString([(1, 2), (1, 4)])),
    ],
)
def test_box_geometry(bbox, expected):
    geometry = box_geometry(bbox)
    assert geometry.is_valid and geometry.equals(expected)


@pytest.mark.parametrize(
    "bbox",
    [(1, 2, 3), (1, 4, 3, 2), (1, 2, 181, 4), (1, -91, 3, 4), (math.nan, 2, 3, 4), (1, 2, 3, math.nan)],
)
def test_bad_boxes_are_refused(bbox):
    with pytest.raises(Refusal) as caught:
        box_geometry(bbox)
    assert (caught.value.code, caught.value.field) == (ErrorCode.INVALID_INPUT, "bbox")
