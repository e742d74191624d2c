// Bundles each entry point into static/, with the licences of the packages that went in.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

// GraphiQL's embedded fonts are nine tenths of its style sheet. It falls back on the system's.
const withoutFonts = {
  name: "without-fonts",
  setup({ onLoad }) {
    onLoad({ filter: /graphiql.dist.style\.css$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll(/@font-face\s*{[^}]*}/g, ""),
      loader: "css",
    }));
  },
};

function notice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copyright)/i.test(file))
    .map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  const credit = author ? `, by ${author.name ?? author}` : "";
  return [`${name} ${version} (${license})${credit}`, ...texts].join("\n\n");
}

const { metafile } = await build({
  entryPoints: {
    graphiql: "src/graphiql.js",
    console: "src/console/main.jsx",
    "map-worker": "maplibre-gl/dist/maplibre-gl-worker.mjs",
  },
  jsx: "automatic",
  jsxImportSource: "preact",
  outdir: "static",
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
  loader: { ".graphql": "text" },
  plugins: [withoutFonts],
  banner: { js: "/* Third-party licences: licences.txt */" },
  logLevel: "warning",
});

const packages = new Set(
  Object.values(metafile.outputs)
    .flatMap((output) => Object.keys(output.inputs))
    .flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);
writeFileSync("static/licences.txt", [...packages].sort().map(notice).join(`\n\n${"-".repeat(79)}\n\n`));
