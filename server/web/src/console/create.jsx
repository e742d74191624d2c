// From a file to a project, with its tasks shown before anything is created.
import { useMemo, useState } from "preact/hooks";
import { mutate, request } from "./api.js";
import { go, useRead, useThrottled } from "./hooks.js";
import { PreviewMap } from "./map.jsx";
import { attempt, Check, count, Field, Form } from "./ui.jsx";

const PREVIEW = `query ($input: ProjectInput!) {
  previewProject(input: $input) {
    preview { taskCount zoom areaKm2 taskKm2 bbox outline tasks }
    userErrors { message }
  }
}`;
// Base64 makes a file a third larger, and a request holds 25 MB.
const MAX_FILE_MB = 18;

function read(file) {
  if (file.size > MAX_FILE_MB * 2 ** 20) throw new Error(`The file is larger than ${MAX_FILE_MB} MB. Simplify it.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error("The file cannot be read."));
    reader.readAsDataURL(file);
  });
}

const km2 = (size) =>
  `${size.toLocaleString([], { maximumSignificantDigits: size < 100 ? 3 : undefined, maximumFractionDigits: 0 })} km²`;

function Verdict({ preview, problem }) {
  if (problem)
    return (
      <p class="problem" role="alert">
        {problem}
      </p>
    );
  return (
    <p role="status">
      {preview && (
        <>
          <b>
            {count(preview.taskCount)} {preview.taskCount === 1 ? "task" : "tasks"}
          </b>{" "}
          of about {km2(preview.taskKm2)}, over {km2(preview.areaKm2)}
          {preview.zoom !== null && `, at zoom ${preview.zoom}`}.{!preview.tasks && " They are too many to draw here."}
        </>
      )}
    </p>
  );
}

export function NewProject() {
  const [file, setFile] = useState();
  const [layout, setLayout] = useState("GRID");
  const [zoom, setZoom] = useState("");
  const [layer, setLayer] = useState("");
  const laying = useMemo(
    () => file && { area: { file, layer: layer || null }, layout, zoom: zoom ? Number(zoom) : null },
    [file, layer, layout, zoom],
  );
  const previewed = useThrottled(laying, 400);
  const { data, error } = useRead(
    () => previewed && request(PREVIEW, { input: { name: "Preview", ...previewed } }),
    previewed,
  );
  const { preview, userErrors } = data?.previewProject ?? {};

  const take = ([chosen]) =>
    chosen &&
    attempt(async () => {
      setFile(await read(chosen));
      setLayer("");
    });
  const drop = (event) => {
    event.preventDefault();
    take(event.dataTransfer.files);
  };
  const create = async ({ name, description, hidden, draft }) => {
    if (!laying) throw new Error("Choose a file first.");
    const input = { ...laying, name, description, private: Boolean(hidden), draft: Boolean(draft) };
    const { project } = await mutate(
      "createProject",
      { input: "ProjectInput!", key: "String" },
      { input },
      "project { number }",
    );
    go(`/projects/${project.number}`);
  };
  return (
    <div class="work" onDragOver={(event) => event.preventDefault()} onDrop={drop}>
      {preview ? (
        <PreviewMap bbox={preview.bbox} shapes={preview.tasks ?? preview.outline} />
      ) : (
        <div class="map drop">
          <h2>{file && !data && !error ? `Reading ${file.name}…` : "Drop an area file here"}</h2>
          <p>
            GeoJSON, KML, KMZ, a zipped shapefile, a GeoPackage, FlatGeobuf, TopoJSON, Esri JSON, OSM XML, GPX or .poly
          </p>
        </div>
      )}
      <Form class="card" button="Create project" submit={create}>
        <h1>New project</h1>
        <Field
          label={file ? `Area file: ${file.name}` : "Area file"}
          type="file"
          onChange={(event) => take(event.target.files)}
        />
        {file && (
          <Field label="Layer" placeholder="All" value={layer} onInput={(event) => setLayer(event.target.value)} />
        )}
        <Field as="select" label="Tasks" value={layout} onChange={(event) => setLayout(event.target.value)}>
          <option value="GRID">A grid of squares</option>
          <option value="FEATURES">One per feature</option>
        </Field>
        {layout === "GRID" && (
          <Field
            label="Zoom (higher makes smaller tasks)"
            type="number"
            min="0"
            max="22"
            placeholder="Automatic"
            value={zoom}
            onInput={(event) => setZoom(event.target.value)}
          />
        )}
        <Verdict preview={preview} problem={error ?? userErrors?.[0]?.message} />
        <Field label="Name" name="name" required />
        <Field as="textarea" label="Description" name="description" rows="3" />
        <p>
          <Check label="Private" name="hidden" />
          <Check label="Draft" name="draft" />
        </p>
      </Form>
    </div>
  );
}
