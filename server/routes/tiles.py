"""Vector tiles of a project's tasks, and the TileJSON that describes them."""

import asyncio
import gzip
from collections import OrderedDict
from functools import partial

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from db.access.rights import no_such_project
from db.geometry.tiles import MAX_LATITUDE, Tile
from db.projects.projects import get_projects
from db.reports.exports.tiles import LAYER, build_tile, checked_tile, tiles_version
from server.editors import view_of
from server.routes.addresses import Resource
from server.routes.visits import Visit, admit, number_in, project_routes
from server.runtime.pool_shares import within_share

# A unit is 4 cm here, so maps can enlarge these tiles and need ask for no deeper ones.
_DEEPEST_NEEDED = 18
_KEPT_BYTES = 32 * 2**20
_BYTES_PER_ENTRY = 500
_CLIENT_LEFT = 499


class RecentTiles:
    """Compressed tiles. A version names its project and its content, so none of them can be stale."""

    def __init__(self, most_bytes: int) -> None:
        self._tiles: OrderedDict[tuple[str, Tile], bytes] = OrderedDict()
        self._room = most_bytes

    def get(self, version: str, tile: Tile) -> bytes | None:
        if (packed := self._tiles.get((version, tile))) is not None:
            self._tiles.move_to_end((version, tile))
        return packed

    def keep(self, version: str, tile: Tile, packed: bytes) -> None:
        if (version, tile) not in self._tiles:
            self._tiles[version, tile] = packed
            self._room -= len(packed) + _BYTES_PER_ENTRY
        while self._room < 0:
            self._room += len(self._tiles.popitem(last=False)[1]) + _BYTES_PER_ENTRY


_RECENT = RecentTiles(_KEPT_BYTES)


async def _tile(with_state: bool, request: Request) -> Response:
    visit = await admit(request, Resource.tiles(number_in(request, "project"), with_state))
    tile = checked_tile(*(number_in(request, name) for name in "zxy"))
    db, pool_shares = visit.services.db, visit.services.pool_shares
    async with within_share(pool_shares.checks):
        version = await tiles_version(db, visit.project, with_state)
    compressed = _takes_gzip(request)
    headers = _headers(visit, version, compressed)
    if {headers["etag"], "*"} & {tag.removeprefix("W/") for tag in _listed(request, "if-none-match")}:
        return Response(status_code=304, headers=headers)

    if (packed := _RECENT.get(version, tile)) is None:
        async with within_share(pool_shares.tiles):
            # While it waited, the map may have moved on, or another request may have built the tile.
            if await request.is_disconnected():
                return Response(status_code=_CLIENT_LEFT)
            if (packed := _RECENT.get(version, tile)) is None:
                built = await build_tile(db, visit.project, with_state, tile)
                packed = await asyncio.to_thread(gzip.compress, built.data, 2, mtime=0)
                _RECENT.keep(built.version, tile, packed)
                headers = _headers(visit, built.version, compressed)
    if compressed:
        headers["content-encoding"] = "gzip"
    body = packed if compressed else await asyncio.to_thread(gzip.decompress, packed)
    return Response(body, headers=headers, media_type="application/vnd.mapbox-vector-tile")


def _headers(visit: Visit, version: str, compressed: bool) -> dict[str, str]:
    return visit.headers | {"etag": f'"{version}{"-gzip" if compressed else ""}"', "vary": "Accept-Encoding"}


def _listed(request: Request, header: str) -> list[str]:
    return ",".join(request.headers.getlist(header)).replace(" ", "").split(",")


def _takes_gzip(request: Request) -> bool:
    codings = (coding.lower().partition(";q=") for coding in _listed(request, "accept-encoding"))
    return any(name == "gzip" and (not weight or weight.strip("0.")) for name, _, weight in codings)


async def _tile_json(with_state: bool, request: Request) -> Response:
    resource = Resource.tiles(number_in(request, "project"), with_state)
    visit = await admit(request, resource)
    async with within_share(visit.services.pool_shares.checks):
        project = (await get_projects(visit.services.db, [visit.project])).get(visit.project)
    if project is None:
        raise no_such_project()
    west, south, east, north = project.bbox
    view = view_of((west, south, east, north))
    south, north = (max(-MAX_LATITUDE, min(latitude, MAX_LATITUDE)) for latitude in (south, north))
    fields = {"number": "Number", "priority": "Boolean"} | ({"state": "String"} if with_state else {})
    description = {
        "tilejson": "3.0.0",
        "name": project.name,
        # The same key, because a new one would let a link renew itself for ever.
        "tiles": [resource.url(visit.services, request.path_params.get("key")) + "/{z}/{x}/{y}.mvt"],
        "minzoom": 0,
        "maxzoom": _DEEPEST_NEEDED,
        # TileJSON's bounds cannot cross 180°.
        "bounds": [west, south, east, north] if west <= east else [-180, south, 180, north],
        "center": [view.longitude, view.latitude, min(view.zoom, _DEEPEST_NEEDED)],
        "vector_layers": [{"id": LAYER, "fields": fields}],
    }
    return JSONResponse(description, headers=visit.headers)


ROUTES = [
    *project_routes("tiles.json", partial(_tile_json, True), any_origin=True),
    *project_routes("tiles/{z}/{x}/{y}.mvt", partial(_tile, True), any_origin=True),
    *project_routes("shapes.json", partial(_tile_json, False), any_origin=True),
    *project_routes("shapes/{z}/{x}/{y}.mvt", partial(_tile, False), any_origin=True),
]
