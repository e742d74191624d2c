// The maps. Outlines come once, as vector tiles, and a change of state only recolours its task.
import { LngLatBounds, Map as MapLibre, NavigationControl, prewarm, setWorkerUrl } from "maplibre-gl";
import { useEffect, useRef, useState } from "preact/hooks";
import { reconnections } from "./api.js";
import { useSession } from "./hooks.js";
import { STATES } from "./states.js";
import { useStore } from "./store.js";

setWorkerUrl(new URL("map-worker.js", import.meta.url).href);
// Started now and kept, since its script could not be fetched for a map that opens while the connection is lost.
prewarm();

const TASKS = { source: "tasks", sourceLayer: "tasks" };
const LAYERS = ["fill", "edge", "mark"];
const STATE = ["coalesce", ["feature-state", "state"], 0];
const byState = (pick) => [
  "match",
  STATE,
  ...STATES.slice(0, -1).flatMap((state, i) => [i, pick(state)]),
  pick(STATES[0]),
];
const IS_SELECTED = ["boolean", ["feature-state", "selected"], false];

const boundsOf = ([west, south, east, north]) =>
  new LngLatBounds([west, south], [east < west ? east + 360 : east, north]);

function useMap(bbox) {
  const { baseMap, publicUrl } = useSession().site;
  const container = useRef();
  const [map, setMap] = useState();
  const [problem, setProblem] = useState();
  useEffect(() => {
    const style = { version: 8, sources: {}, layers: [] };
    if (baseMap) {
      style.sources.base = { type: "raster", tiles: [baseMap.tiles], tileSize: 256, maxzoom: 19 };
      style.layers.push({ id: "base", type: "raster", source: "base" });
    }
    try {
      const made = new MapLibre({
        container: container.current,
        style,
        bounds: boundsOf(bbox),
        fitBoundsOptions: { padding: 24 },
        attributionControl: false,
        dragRotate: false,
        maxPitch: 0,
        // Stays on this page's origin, by whatever name the server was reached.
        transformRequest: (url) => ({ url: url.replace(`${publicUrl}/`, new URL(".", location.href).href) }),
      });
      made.addControl(new NavigationControl({ showCompass: false }));
      // Not "load", which waits for the base map.
      made.once("style.load", () => setMap(made));
      made.on("error", ({ sourceId, error }) => sourceId !== "base" && console.warn(error));
      return () => made.remove();
    } catch {
      setProblem("This browser cannot draw the map. Tasks can still be opened by number.");
    }
  }, []);
  const view = (
    <div class="map" data-ready={Boolean(map)}>
      <div ref={container} />
      {problem && <p class="problem">{problem}</p>}
      {baseMap && <small class="attribution">{baseMap.attribution}</small>}
    </div>
  );
  return [map, view];
}

function addTaskLayers(map, sourceLayer) {
  const layer = { source: "tasks", ...(sourceLayer && { "source-layer": sourceLayer }) };
  const opacity = byState((state) => (state.name === "TO_MAP" ? 0.45 : 0.8));
  map.addLayer({
    ...layer,
    id: "fill",
    type: "fill",
    paint: { "fill-color": byState((state) => state.colour), "fill-opacity": opacity, "fill-antialias": false },
  });
  map.addLayer({ ...layer, id: "edge", type: "line", paint: { "line-color": "#56636e", "line-width": 0.6 } });
  // Locked tasks differ by more than colour.
  const width = ["case", IS_SELECTED, 4, byState((state) => (state.locked ? 2 : 0))];
  const colour = ["case", IS_SELECTED, "#c2007a", "#111111"];
  map.addLayer({ ...layer, id: "mark", type: "line", paint: { "line-color": colour, "line-width": width } });
}

/** Edges would hide the colours where tasks are only a few pixels wide, and they are most of the drawing. */
function hideEdgesOfSmallTasks(map, bbox, tasks) {
  const fitted = map.cameraForBounds(boundsOf(bbox))?.zoom ?? 0;
  const pixels = map.getContainer().clientHeight / Math.sqrt(tasks);
  for (const layer of LAYERS.slice(1)) map.setLayerZoomRange(layer, Math.max(0, fitted + Math.log2(5 / pixels)), 24);
}

export function TaskMap({ project, states, version, taskCount, selected, select }) {
  const [map, view] = useMap(project.bbox);
  const painted = useRef([]);
  // A lost connection may have cost some outlines, so they are all laid anew after it.
  const laid = useStore(reconnections);

  useEffect(() => {
    if (!map) return;
    for (const layer of LAYERS) if (map.getLayer(layer)) map.removeLayer(layer);
    if (map.getSource("tasks")) map.removeSource("tasks");
    map.addSource("tasks", {
      type: "vector",
      url: new URL(`projects/${project.number}/shapes.json`, location.href).href,
    });
    addTaskLayers(map, TASKS.sourceLayer);
    hideEdgesOfSmallTasks(map, project.bbox, taskCount);
    painted.current = [];
    return map.on("click", "fill", ({ features }) => select(features[0].id)).unsubscribe;
  }, [map, laid]);

  // Only a split changes the outlines.
  useEffect(() => void map?.refreshTiles("tasks"), [taskCount]);

  useEffect(() => {
    if (!map) return;
    states.forEach((state, index) => {
      if (state === (painted.current[index] ?? 0)) return;
      painted.current[index] = state;
      map.setFeatureState({ ...TASKS, id: index + 1 }, { state });
    });
  }, [map, laid, states, version]);

  useEffect(() => {
    if (!map || !selected) return;
    const feature = { ...TASKS, id: selected.number };
    const corners = selected.geometry.coordinates[0][0];
    const bounds = corners.reduce((box, corner) => box.extend(corner), new LngLatBounds());
    const [low, high] = [bounds.getSouthWest(), bounds.getNorthEast()].map((corner) => map.project(corner));
    if (!map.getBounds().contains(bounds.getCenter()) || high.x - low.x < 8) {
      map.easeTo({ center: bounds.getCenter(), zoom: Math.max(map.getZoom(), map.cameraForBounds(bounds).zoom - 4) });
    }
    map.setFeatureState(feature, { selected: true });
    return () => map.style && map.setFeatureState(feature, { selected: false });
  }, [map, laid, selected?.number]);

  return view;
}

export function PreviewMap({ bbox, shapes }) {
  const [map, view] = useMap(bbox);
  useEffect(() => {
    if (!map) return;
    if (!map.getSource("tasks")) {
      map.addSource("tasks", { type: "geojson", data: shapes });
      addTaskLayers(map);
    }
    map.getSource("tasks").setData(shapes);
    map.fitBounds(boundsOf(bbox), { padding: 24, animate: false });
  }, [map, shapes]);
  return view;
}
