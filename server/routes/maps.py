"""A project's outlines, tiles and exports."""

from server.routes import exports, outlines, tiles

ROUTES = [*outlines.ROUTES, *tiles.ROUTES, *exports.ROUTES]
