"""createProject over HTTP, for 10,000 tasks."""

import shapely

from tests.bench.figures import under
from tests.bench.harness import Stopwatch, serving
from tests.support.servers import ERRORS
from tests.support.world import ZOOM, box, grid_area

SIDE = 100
TASKS = SIDE**2
LIMIT_MS = 1_000

CREATE = f"""
    mutation ($input: ProjectInput!) {{
        createProject(input: $input) {{ project {{ progress {{ total }} }} {ERRORS} }}
    }}
"""


async def run(bench):
    inputs = {
        "a square, as a grid": {"area": {"geojson": grid_area(SIDE, SIDE)}, "zoom": ZOOM},
        "a circle of 2,000 vertices, as a clipped grid": {"area": {"geojson": _circle()}, "zoom": ZOOM},
        "one task per feature": {"area": {"geojson": _features()}, "layout": "FEATURES"},
    }
    figures = []
    async with bench.database() as database, serving(database) as (site, _):
        admin, watch = await site.client("admin"), Stopwatch()
        for name, given in inputs.items():
            bench.say(name)
            for _ in range(bench.sized(5, quick=1)):
                payload = (await watch.time(name, admin(CREATE, input={"name": name} | given)))["createProject"]
                assert not payload["userErrors"], payload
                tasks = payload["project"]["progress"]["total"]
                assert tasks >= TASKS, tasks
            figures.append(under(f"{tasks:,} tasks: {name}", watch.median(name) * 1000, LIMIT_MS, "ms"))
    return figures


def _circle():
    square = shapely.geometry.shape(grid_area(SIDE, SIDE))
    return shapely.geometry.mapping(square.centroid.buffer(square.area**0.5 * 0.56, quad_segs=500))


def _features():
    corners = ((30 + column / 200, row / 200) for row in range(SIDE) for column in range(SIDE))
    features = [
        {"type": "Feature", "properties": {"block": block}, "geometry": box(x, y, x + 0.004, y + 0.004)}
        for block, (x, y) in enumerate(corners)
    ]
    return {"type": "FeatureCollection", "features": features}
