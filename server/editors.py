"""What an editor needs to open a task: links, a changeset comment and instructions."""

import json
import math
import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from db.core.text import MAX_POST
from db.geometry.area import Bbox
from db.geometry.tiles import MAX_LATITUDE
from db.mapping.tasks import TaskShape
from db.projects.projects import Project

_JOSM = "http://127.0.0.1:8111"
# About what is left for the map in a laptop's browser, in tiles of 256 pixels.
_TILES_IN_VIEW = 2.5
_CLOSEST_ZOOM = 20

_TEMPLATE = re.compile(r"(?:(?P<type>tms|wms)(?:\[(?P<zooms>[0-9,]+)\])?:)?(?P<url>https?://.+)")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True, slots=True)
class View:
    zoom: int
    latitude: float
    longitude: float


def view_of(box: Bbox) -> View:
    """The closest view that shows all of the box."""
    west, south, east, north = box
    south, north = (max(-MAX_LATITUDE, min(latitude, MAX_LATITUDE)) for latitude in (south, north))
    width = east - west if west <= east else east - west + 360
    bottom, top = (math.asinh(math.tan(math.radians(latitude))) for latitude in (south, north))
    zoom = math.floor(math.log2(_TILES_IN_VIEW / max(width / 360, (top - bottom) / math.tau)))
    latitude = math.degrees(math.atan(math.sinh((bottom + top) / 2)))
    return View(min(zoom, _CLOSEST_ZOOM), latitude, (west + width / 2 + 180) % 360 - 180)


def hashtag(project: int) -> str:
    return f"#mapledger-project-{project}"


def changeset_comment(project: Project) -> str:
    tag, comment = hashtag(project.id), project.changeset_comment
    return comment if tag in comment.split() else f"{comment} {tag}".strip()


def id_url(project: Project, box: Bbox, gpx_url: str) -> str:
    return "https://www.openstreetmap.org/edit?editor=id#" + _fragment(project, box, gpx=gpx_url)


def rapid_url(project: Project, box: Bbox, gpx_url: str) -> str:
    return "https://rapideditor.org/edit#" + _fragment(project, box, data=gpx_url)


def josm_urls(project: Project, box: Bbox, osm_url: str) -> list[str]:
    """The data comes last, which leaves its layer the active one."""
    locked = {"layer_locked": "true", "download_policy": "never", "upload_policy": "never"}
    urls = [_josm("import", new_layer="true", layer_name="Task outline", **locked, url=osm_url)]
    if project.imagery:
        urls.append(_josm("imagery", **_josm_imagery(project.imagery)))
    west, south, east, north = box
    spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
    for index, (left, right) in enumerate(spans):
        sides = {"left": left, "bottom": south, "right": right, "top": north}
        urls.append(
            _josm(
                "load_and_zoom",
                **{side: f"{degrees:.7f}" for side, degrees in sides.items()},
                new_layer="false" if index else "true",
                changeset_comment=changeset_comment(project),
            )
        )
    return urls


def filled_instructions(template: str, shape: TaskShape) -> str:
    """In one pass, so that braces in a value stay as they are."""
    properties = json.loads(shape.properties)
    if tile := shape.tile:
        properties |= {"x": tile.x, "y": tile.y, "z": tile.zoom}
    values = {name: _as_text(properties[name]) for name in properties.keys() & _PLACEHOLDER.findall(template)}
    room = MAX_POST

    def fill(placeholder: re.Match[str]) -> str:
        nonlocal room
        value = values.get(placeholder[1])
        if value is None or len(value) > room:
            return placeholder[0]
        room -= len(value)
        return value

    return _PLACEHOLDER.sub(fill, template)


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fragment(project: Project, box: Bbox, **outline: str) -> str:
    view = view_of(box)
    parameters = {"comment": changeset_comment(project)}
    if project.imagery:
        template = _TEMPLATE.fullmatch(project.imagery)
        parameters["background"] = f"custom:{template['url']}" if template else project.imagery
    return f"map={view.zoom}/{view.latitude:.6f}/{view.longitude:.6f}&{_encoded(parameters | outline)}"


def _josm_imagery(imagery: str) -> dict[str, str]:
    template = _TEMPLATE.fullmatch(imagery)
    if template is None:
        return {"id": imagery}
    kind = template["type"] or ("wms" if "{bbox}" in imagery else "tms")
    zooms = dict(zip(("max_zoom", "min_zoom"), reversed(re.findall("[0-9]+", template["zooms"] or "")), strict=False))
    # {ty} is iD's name for a row counted from the south.
    return {"title": "Project imagery", "type": kind, **zooms, "url": template["url"].replace("{ty}", "{-y}")}


def _josm(command: str, **parameters: str) -> str:
    """JOSM takes all that follows `url=` for the URL, so that must come last."""
    return f"{_JOSM}/{command}?{_encoded(parameters)}"


def _encoded(parameters: dict[str, str]) -> str:
    # iD reads "+" as itself and not as a space.
    return urlencode(parameters, quote_via=quote)
