// A project's live map, with the chosen task beside it.
import { useMemo, useState } from "preact/hooks";
import { mutate } from "./api.js";
import { go, useQuery, useSession, useThrottled } from "./hooks.js";
import { TaskMap } from "./map.jsx";
import { Replay } from "./replay.jsx";
import { STATES } from "./states.js";
import { Task, TASK } from "./task.jsx";
import { Action, count, Field, Form, Html, Loaded } from "./ui.jsx";

const LOCKS = "{ viewer { locks { number project { number } } } }";

function Legend({ states, existed, version }) {
  const counts = useMemo(() => {
    const found = STATES.map(() => 0);
    for (const state of states.slice(0, existed)) found[state]++;
    return found;
  }, [states, version]);
  return (
    <ul class="legend" aria-label="Legend">
      {STATES.slice(0, -1).map(({ name, label }, index) => (
        <li>
          <i class={`swatch ${name}`} /> {label} <b>{count(counts[index])}</b>
        </li>
      ))}
    </ul>
  );
}

function Start({ project, open, version }) {
  const { user } = useSession();
  const locks = useQuery(user && LOCKS, {}, version).data?.viewer?.locks ?? [];
  const pick = async (mutation) => {
    const { task } = await mutate(
      mutation,
      { project: "Int!", key: "String" },
      { project: project.number },
      "task { number }",
    );
    open(task.number);
  };
  const join = async (role) => {
    await mutate("requestToJoin", { project: "Int!", role: "Role!" }, { project: project.number, role });
    setAsked(true);
  };
  const [asked, setAsked] = useState(false);
  const { mayMap, mayCheck } = project.viewerRights;
  if (!user) return <p class="quiet">Sign in to map or check.</p>;
  if (project.status !== "PUBLISHED") return null;
  if (locks.length) {
    return (
      <p class="buttons">
        You hold
        {locks.map((task) => (
          <a href={`#/projects/${task.project.number}/tasks/${task.number}`}>
            task {task.number}
            {task.project.number !== project.number && ` of project ${task.project.number}`}
          </a>
        ))}
      </p>
    );
  }
  return (
    <p class="buttons">
      {mayMap && (
        <Action class="primary" run={() => pick("mapRandom")}>
          Map a task
        </Action>
      )}
      {mayCheck && <Action run={() => pick("checkRecent")}>Check a task</Action>}
      {!(mayMap && mayCheck) && !asked && (
        <Action run={() => join(mayMap ? "CHECKER" : "MAPPER")}>Ask to {mayMap ? "check" : "map"}</Action>
      )}
      {asked && <span role="status">The managers have your request.</span>}
    </p>
  );
}

export function Work({ project, live, taskNumber }) {
  const { user } = useSession();
  const [past, setPast] = useState(null);
  const [ownChanges, setOwnChanges] = useState(0);
  const changed = () => setOwnChanges((changes) => changes + 1);
  const version = `${taskNumber} ${live.changedAt.get(taskNumber)} ${ownChanges}`;
  const found = useQuery(taskNumber && TASK, { project: project.number, task: taskNumber }, version);
  const task = taskNumber && found.data?.project?.task;
  const open = (number) => {
    go(`/projects/${project.number}/tasks/${number}`);
    changed();
  };
  // The more tasks there are to draw, the more changes are gathered into one frame: 400 ms at 100,000.
  const shown = { states: past?.states ?? live.states, version: useThrottled(live.position, live.states.length / 250) };
  return (
    <div class="work">
      <div>
        <TaskMap project={project} {...shown} taskCount={live.states.length} selected={task} select={open} />
        <Legend {...shown} existed={past?.existed} />
        <Replay project={project} taskCount={live.states.length} show={setPast} />
      </div>
      <aside class="card">
        <Start project={project} open={open} version={version} />
        {task ? (
          <Task key={task.number} project={project} task={task} user={user} version={version} changed={changed} />
        ) : taskNumber ? (
          <Loaded result={found}>{() => <p class="problem">There is no such task.</p>}</Loaded>
        ) : (
          <>
            <Html of={project.descriptionHtml} />
            <Html of={project.instructionsHtml} />
          </>
        )}
        <Form class="inline" button="Open" submit={({ number }) => open(number)}>
          <Field label="Task number" name="number" type="number" min="1" max={live.states.length} required />
        </Form>
      </aside>
    </div>
  );
}
