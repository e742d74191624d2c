import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from db.geometry.area import polygons_of
from db.geometry.tasks.split import Tile, split_shape
from tests.support.shapes import assert_partition, corner, tile_box


def split(geometry, tile=None):
    pieces = split_shape(polygons_of(geometry), tile)
    assert 2 <= len(pieces) <= 4
    assert_partition([piece.geometry for piece in pieces], geometry)
    return pieces


@pytest.mark.parametrize(("x", "y"), [(600, 400), (0, 0), (1023, 1023)])
def test_a_cell_gives_its_child_tiles(x, y):
    pieces = split(tile_box(x, y, 10), Tile(x, y, 10))
    children = [(2 * x + dx, 2 * y + dy, 11) for dy in (0, 1) for dx in (0, 1)]
    assert [piece.tile for piece in pieces] == [Tile(*child) for child in children]
    for piece, child in zip(pieces, children, strict=True):
        assert piece.geometry.bounds == pytest.approx(tile_box(*child).bounds, abs=1e-12)


@pytest.mark.parametrize("across", [0.3, 0.5, 0.5 + 1e-9])
def test_empty_and_hairline_children_are_left_out(across):
    pieces = split(tile_box(600, 400, 10, across), Tile(600, 400, 10))
    assert [piece.tile for piece in pieces] == [Tile(1200, 800, 11), Tile(1200, 801, 11)]


def test_a_cell_inside_one_child_descends():
    pieces = split(tile_box(600, 400, 10, 0.2, 0.1), Tile(600, 400, 10))
    assert [piece.tile for piece in pieces] == [Tile(4800, 3200, 13), Tile(4801, 3200, 13)]


def test_a_sliver_outside_the_tile_is_kept_and_names_no_tile_that_it_is_not_in():
    pieces = split(tile_box(600, 400, 10, 1, 0.4) | tile_box(601, 400, 10, 0.01, 0.9), Tile(600, 400, 10))
    assert [piece.tile for piece in pieces] == [Tile(1200, 800, 11), Tile(1201, 800, 11), None]


def test_a_cell_too_small_for_tiles_is_still_cut():
    pieces = split(tile_box(2**29, 2**29, 30), Tile(2**29, 2**29, 30))
    assert [piece.tile for piece in pieces] == [None] * 4


def test_another_shape_is_cut_in_four():
    pieces = split(shapely.box(0, 0, 4, 2))
    assert [piece.geometry.bounds for piece in pieces] == [
        (0, 1, 2, 2),
        (2, 1, 4, 2),
        (0, 0, 2, 1),
        (2, 0, 4, 1),
    ]
    assert {piece.tile for piece in pieces} == {None}


@pytest.mark.parametrize(("west", "east"), [(170, -178), (178, -170), (174, -174)])
def test_a_shape_across_180_degrees_is_cut_evenly(west, east):
    pieces = split(shapely.box(west, 0, 180, 2) | shapely.box(-180, 0, east, 2))
    assert [piece.geometry.area for piece in pieces] == [6] * 4
    assert pieces[0].geometry.intersects(shapely.Point(west, 2))


fractions = st.integers(0, 16).map(lambda sixteenths: sixteenths / 16)


@given(st.lists(st.tuples(fractions, fractions), min_size=3, max_size=7), st.booleans())
def test_pieces_always_partition_the_parent(points, on_grid):
    assume(shapely.make_valid(shapely.Polygon(points)).area > 0)
    drawn = shapely.Polygon([corner(600 + x, 400 + y, 10) for x, y in points])
    pieces = split(polygons_of(shapely.make_valid(drawn)), Tile(600, 400, 10) if on_grid else None)
    assert all((piece.tile is not None) == on_grid for piece in pieces)
