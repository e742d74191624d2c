"""A level that the source asks for becomes a restriction, unless it is known to keep nobody out."""

import pytest

from db.projects.projects import get_projects
from tests.support.tasking_manager import project

# An instance may order its levels anew, so the lowest need not have the id 1.
LEVELS = {"levels": [{"id": 1, "ordering": 2}, {"id": 2, "ordering": 3}, {"id": 4, "ordering": 1}]}


@pytest.mark.parametrize(
    ("reply", "to_map", "to_check", "restricted"),
    [
        ((200, {}, LEVELS), 4, 4, (False, False)),
        ((200, {}, LEVELS), 4, 2, (False, True)),
        ((200, {}, LEVELS), 1, 4, (True, False)),
        ((200, {}, LEVELS), 9, None, (True, False)),
        ((200, {}, {"levels": []}), 4, 4, (True, True)),
        ((200, {}, b"<html>"), 4, 4, (True, True)),
        ((403, {}, {}), 4, 4, (True, True)),
        ((500, {}, {}), 4, 4, (True, True)),
    ],
)
async def test_levels(database, manager, reply, to_map, to_check, restricted):
    levels = {"mappingPermissionLevelId": to_map, "validationPermissionLevelId": to_check}
    manager.projects[1] = project({1: ("READY", [])}, mappingPermission="ANY", validationPermission="ANY", **levels)
    manager.interfere = lambda path: reply if path == "/levels/" else None
    arrival = await manager.move(database)
    (stored,) = (await get_projects(database, [arrival.project])).values()
    assert (stored.restrict_mapping, stored.restrict_checking) == restricted
    assert tuple(f"only members may {work}." in " ".join(arrival.notes) for work in ("map", "check")) == restricted
