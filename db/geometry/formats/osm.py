"""OSM XML's closed ways and area relations.

GDAL joins the relations' ways into rings. It gets a new document, complete, in order and numbered from 1, because it
would keep what JOSM has marked as deleted and silently leave out what it cannot find or close.
"""

from collections import Counter, defaultdict
from functools import partial
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element

from db.core.errors import Refusal
from db.core.words import say
from db.geometry.area import invalid_area, shown
from db.geometry.cleaning import check_vertex_count
from db.geometry.formats.markup import position_of
from db.geometry.formats.ogr import Layer, Sources, read_layer
from db.geometry.meridian import Ring

# OpenStreetMap's own limit, beyond which GDAL drops a way.
MAX_WAY_NODES = 2_000
OUTLINE_ROLES = ("outer", "inner", "exclave", "enclave", "")


def osm_layers(root: Element) -> Sources:
    """Each level of administrative boundaries is a layer, since the levels lie on top of each other."""
    document = _Document(root)
    relations = [each for each in _present(root, "relation") if _tags(each).get("type") in ("multipolygon", "boundary")]
    members = {member.get("ref") for relation in relations for member in _outlines(relation)}
    ways = [way for number, way in document.ways.items() if number not in members and _is_closed(way)]
    layers = defaultdict(list)
    for area in ways + relations:
        level = _tags(area).get("admin_level")
        layers[f"admin_level={level}" if level else "areas"].append(area)
    return [(name, partial(document.layer, areas)) for name, areas in layers.items()]


class _Document:
    def __init__(self, root: Element) -> None:
        self.nodes = _by_id(root, "node")
        self.ways = _by_id(root, "way")

    def layer(self, areas: list[Element]) -> Layer:
        relations = [area for area in areas if area.tag == "relation"]
        joined = _joined({number: self._lines(relation) for number, relation in enumerate(relations, 1)})
        geometries = {}
        for number, relation in enumerate(relations, 1):
            if number not in joined:
                raise _not_closed(relation)
            geometries[relation] = joined[number]
        return [
            {
                "type": "Feature",
                "geometry": geometries.get(area) or {"type": "LineString", "coordinates": self._line(area, area)},
                "properties": _tags(area),
            }
            for area in areas
        ], None

    def _lines(self, relation: Element) -> list[Ring]:
        members = {member.get("ref"): member for member in _outlines(relation)}
        # Overpass can put a way's points in the member, and a node's position in the way.
        lines = [self._line(self.ways.get(ref, member), relation) for ref, member in members.items()]
        ends = Counter(end for line in lines for end in (line[0], line[-1]))
        if any(count % 2 for count in ends.values()):
            raise _not_closed(relation)
        return lines

    def _line(self, way: Element, area: Element) -> Ring:
        points = [self.nodes.get(point.get("ref"), point) for point in way.findall("nd")]
        if not points or any("lat" not in point.attrib for point in points):
            cause = say(
                "osm_area_incomplete",
                "The file lacks some ways or nodes of the {kind} {name}. Download all of its members, or remove it.",
                kind=area.tag,
                name=_name(area),
            )
            raise invalid_area(cause)
        return list(map(position_of, points))


def _joined(relations: dict[int, list[Ring]]) -> dict[int, object]:
    """The geometry of each relation that GDAL can close, by its number."""
    if not relations:
        return {}
    lines = list(chain.from_iterable(relations.values()))
    check_vertex_count(sum(map(len, lines)))
    nodes = {position: number for number, position in enumerate(dict.fromkeys(chain.from_iterable(lines)), 1)}
    ways: list[str] = []
    written = []
    for number, members in relations.items():
        first = len(ways) + 1
        for line in members:
            for start in range(0, len(line) - 1, MAX_WAY_NODES - 1):
                points = "".join(f'<nd ref="{nodes[each]}"/>' for each in line[start : start + MAX_WAY_NODES])
                ways.append(f'<way id="{len(ways) + 1}">{points}</way>\n')
        # Roles are often wrong or missing, and GDAL tells holes by where they lie.
        refs = "".join(f'<member type="way" ref="{way}" role="outer"/>' for way in range(first, len(ways) + 1))
        tags = '<tag k="type" v="multipolygon"/><tag k="name" v="area"/>'
        written.append(f'<relation id="{number}">{refs}{tags}</relation>\n')
    points = "".join(f'<node id="{number}" lon="{x!r}" lat="{y!r}"/>\n' for (x, y), number in nodes.items())
    Path("layer.osm").write_text(f'<osm version="0.6">{points}{"".join(ways + written)}</osm>')
    features = read_layer("layer.osm", "OSM", layer="multipolygons", OSM_USE_CUSTOM_INDEXING=False)
    return {int(feature["properties"]["osm_id"]): feature["geometry"] for feature in features}


def _present(root: Element, kind: str) -> list[Element]:
    return [each for each in root.findall(kind) if each.get("action") != "delete" and each.get("visible") != "false"]


def _by_id(root: Element, kind: str) -> dict[str | None, Element]:
    """Overpass can list an object twice, once without its tags."""
    found: dict[str | None, Element] = {}
    for each in _present(root, kind):
        if len(each) >= len(found.get(each.get("id"), ())):
            found[each.get("id")] = each
    return found


def _outlines(relation: Element) -> list[Element]:
    return [each for each in relation.findall("member[@type='way']") if each.get("role", "") in OUTLINE_ROLES]


def _is_closed(way: Element) -> bool:
    points = way.findall("nd")
    return len(points) > 3 and points[0].attrib == points[-1].attrib


def _tags(element: Element) -> dict[str, str]:
    return {tag.attrib["k"]: tag.get("v", "") for tag in element.findall("tag[@k]")}


def _name(area: Element) -> str:
    return str(shown(_tags(area).get("name") or area.get("id")))


def _not_closed(relation: Element) -> Refusal:
    return invalid_area(
        say("osm_relation_not_closed", "The ways of the relation {name} do not form rings.", name=_name(relation))
    )
