// Every task's state, kept current: a snapshot, and then each change after its position.
import { useEffect, useMemo, useState } from "preact/hooks";
import { request, subscribe } from "./api.js";
import { refreshes } from "./hooks.js";
import { store, useStore } from "./store.js";

/** In the order of `packed`. The colours differ in lightness too, and stay apart in colour blindness. */
export const STATES = [
  { name: "TO_MAP", label: "To map", colour: "#ffffff" },
  { name: "LOCKED_FOR_MAPPING", label: "Being mapped", colour: "#f0c000", locked: true },
  { name: "TO_CHECK", label: "To check", colour: "#7cc4ee" },
  { name: "LOCKED_FOR_CHECKING", label: "Being checked", colour: "#d55e00", locked: true },
  { name: "DONE", label: "Done", colour: "#0a5c9c" },
  { name: "UNMAPPABLE", label: "Unmappable", colour: "#262626" },
  { name: "SPLIT", label: "Split" },
];
export const INDEX = Object.fromEntries(STATES.map(({ name }, index) => [name, index]));

const SNAPSHOT = `query ($project: Int!, $asOf: DateTime) {
  project(number: $project) { taskStates(asOf: $asOf) { position packed } }
}`;
const CHANGES = `subscription ($project: Int!, $after: Int!) {
  taskChanges(project: $project, after: $after) { position actions { position taskNumber state newTasks } }
}`;

/** `states` holds an index into STATES for each task, task 1 first. */
export async function readStates(project, asOf) {
  const found = (await request(SNAPSHOT, { project, asOf })).project;
  if (!found) throw new Error("There is no such project.");
  const { position, packed } = found.taskStates;
  return { position, states: Array.from(packed, Number) };
}

function follow(project, snapshot, live) {
  const { states } = snapshot;
  const changedAt = new Map();
  const variables = { project, after: snapshot.position };
  live.set({ ...snapshot, changedAt });
  const apply = ({ taskChanges: { position, actions } }) => {
    for (const action of actions) {
      states[action.taskNumber - 1] = INDEX[action.state];
      for (const number of action.newTasks) states[number - 1] = INDEX.TO_MAP;
      changedAt.set(action.taskNumber, action.position);
    }
    // A new connection resumes from here.
    variables.after = position;
    live.set({ position, states, changedAt });
  };
  return subscribe(CHANGES, variables, apply, (error) => live.set({ error }));
}

export function useLiveStates(project) {
  const live = useMemo(() => store({}), [project]);
  const [starts, setStarts] = useState(0);
  useEffect(() => refreshes.listen(() => live.get().error && setStarts((count) => count + 1)), [live]);
  useEffect(() => {
    let wanted = true;
    let stop = () => (wanted = false);
    readStates(project).then(
      (snapshot) => wanted && (stop = follow(project, snapshot, live)),
      (error) => live.set({ error: error.message }),
    );
    return () => stop();
  }, [live, starts]);
  return useStore(live);
}

// The style sheet colours legends, bars and charts by a state's name as a class.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STATES.map(({ name, colour = "transparent" }) => `.${name} { --state: ${colour} }`).join(""));
document.adoptedStyleSheets = [sheet];
