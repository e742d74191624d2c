// A slider through the project's past.
import { useEffect, useRef, useState } from "preact/hooks";
import { request } from "./api.js";
import { useThrottled } from "./hooks.js";
import { readStates } from "./states.js";
import { attempt, PAGE, Time } from "./ui.jsx";

const STEPS = 100;
const STEP_MS = 150;
const SPLITS = `query ($project: Int!, $after: String) {
  project(number: $project) { history(kinds: [SPLIT], first: 1000, after: $after) { ${PAGE} nodes { taskNumber newTasks } } }
}`;

async function readParents(project) {
  const parents = new Map();
  for (let page = { hasNextPage: true }; page.hasNextPage;) {
    const { history } = (await request(SPLITS, { project, after: page.endCursor })).project;
    for (const { taskNumber, newTasks } of history.nodes) for (const task of newTasks) parents.set(task, taskNumber);
    page = history.pageInfo;
  }
  return parents;
}

/** `show` gets the states at the chosen moment and how many tasks there were, or null for now. */
export function Replay({ project, taskCount, show }) {
  const [step, setStep] = useState(STEPS);
  const [playing, setPlaying] = useState(false);
  const splits = useRef({});
  const newest = useRef(0);
  const start = Date.parse(project.startedAt ?? project.createdAt) - 1;
  const momentOf = (at) => new Date(start + ((Date.now() - start) * at) / STEPS).toISOString();
  const shown = useThrottled(step, STEP_MS);

  useEffect(() => {
    const turn = ++newest.current;
    if (shown === STEPS) return void (show(null), setPlaying(false));
    if (splits.current.taskCount !== taskCount) splits.current = { taskCount, parents: readParents(project.number) };
    attempt(async () => {
      const [{ states }, parents] = await Promise.all([
        readStates(project.number, momentOf(shown)),
        splits.current.parents,
      ]);
      if (turn !== newest.current) return;
      const existed = states.length;
      // The map has today's outlines, so a task that a later split made shows the state of the one that it came from.
      while (states.length < taskCount) states.push(states[parents.get(states.length + 1) - 1] ?? 0);
      show({ states, existed });
    });
  }, [shown]);

  useEffect(() => {
    const timer = playing && setInterval(() => setStep((at) => Math.min(at + 1, STEPS)), STEP_MS * 1.5);
    return () => clearInterval(timer);
  }, [playing]);

  const toggle = () => {
    if (step === STEPS) setStep(0);
    setPlaying(!playing);
  };
  return (
    <div class="replay">
      <button onClick={toggle}>{playing ? "Pause" : "Replay"}</button>
      <input
        type="range"
        aria-label="Moment shown"
        max={STEPS}
        value={step}
        onInput={(event) => setStep(Number(event.target.value))}
      />
      <output>{step === STEPS ? "Live" : <Time at={momentOf(step)} />}</output>
    </div>
  );
}
