"""A task's outline, as editors fetch it."""

import asyncio
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element, SubElement, tostring

import shapely
from starlette.requests import Request
from starlette.responses import Response

from db.reports.exports.outlines import get_outline
from server.routes.addresses import Resource
from server.routes.visits import admit, number_in, project_routes
from server.runtime.pool_shares import within_share

# GPX has no longitude 180, and -180 would draw a line round the world.
_EASTMOST = 179.999999999


def _gpx(name: str, outline: shapely.MultiPolygon) -> Element:
    root = Element("gpx", xmlns="http://www.topografix.com/GPX/1/1", version="1.1", creator="Mapledger")
    # Rapid takes the task's extent from the waypoints alone, and offers its suggestions only inside that.
    root.extend([Element("wpt", _gpx_position(*point)) for point in _outermost_points(outline)])
    track = SubElement(root, "trk")
    SubElement(track, "name").text = name
    for _, ring in _rings(outline):
        segment = SubElement(track, "trkseg")
        for point in ring.coords:
            SubElement(segment, "trkpt", _gpx_position(*point))
    return root


def _outermost_points(outline: shapely.MultiPolygon) -> list[tuple[float, float]]:
    """One on each side of the bounding box. Ties are broken so that a rectangle gives its four corners."""
    points = [(x, y) for x, y in shapely.get_coordinates(outline.convex_hull).tolist()]
    northwards = sorted(points, key=lambda point: (point[1], -point[0]))
    return list(dict.fromkeys([min(points), northwards[0], max(points), northwards[-1]]))


def _gpx_position(longitude: float, latitude: float) -> dict[str, str]:
    return _position(min(longitude, _EASTMOST), latitude)


def _osm(name: str, outline: shapely.MultiPolygon) -> Element:
    root = Element("osm", version="0.6", generator="Mapledger", upload="never", download="never", locked="true")
    ids = map(str, itertools.count(-1, -1))
    ways, relation = [], Element("relation", id=next(ids))
    for role, ring in _rings(outline):
        way = Element("way", id=next(ids))
        nodes = [SubElement(root, "node", _position(*point), id=next(ids)) for point in ring.coords[:-1]]
        way.extend([Element("nd", ref=node.attrib["id"]) for node in [*nodes, nodes[0]]])
        SubElement(relation, "member", type="way", ref=way.attrib["id"], role=role)
        ways.append(way)
    SubElement(relation, "tag", k="type", v="multipolygon")
    SubElement(relation, "tag", k="name", v=name)
    root.extend([*ways, relation])
    return root


def _rings(outline: shapely.MultiPolygon) -> Iterator[tuple[str, shapely.LinearRing]]:
    for part in outline.geoms:
        yield "outer", part.exterior
        yield from (("inner", hole) for hole in part.interiors)


def _position(longitude: float, latitude: float) -> dict[str, str]:
    return {"lat": f"{latitude:.9f}", "lon": f"{longitude:.9f}"}


async def _outline(draw: Callable[[str, shapely.MultiPolygon], Element], request: Request) -> Response:
    project, task = number_in(request, "project"), number_in(request, "task")
    visit = await admit(request, Resource.outline(project, task))
    name = f"Project {project}, task {task}"
    async with within_share(visit.services.pool_shares.files):
        outline = await get_outline(visit.services.db, project, task)
        document = await asyncio.to_thread(lambda: tostring(draw(name, outline), "utf-8", xml_declaration=True))
    # Rapid does not parse GPX's own media type as XML, and then never learns the task's extent.
    return Response(document, headers=visit.headers, media_type="application/xml")


ROUTES = [
    *project_routes("tasks/{task}.gpx", partial(_outline, _gpx), any_origin=True),
    *project_routes("tasks/{task}.osm", partial(_outline, _osm), any_origin=True),
]
