// One task: what the viewer may do with it, its flags and its history.
import { useEffect, useRef, useState } from "preact/hooks";
import { mutate } from "./api.js";
import { go } from "./hooks.js";
import { INDEX, STATES } from "./states.js";
import { Action, Field, Html, PAGE, Pages, Time } from "./ui.jsx";

export const TASK = `query ($project: Int!, $task: Int!) {
  project(number: $project) {
    task(number: $task) {
      number state geometry allowedActions instructionsHtml
      lock { position holder { id name } expiresAt }
      idUrl rapidUrl josmUrls imageryTemplate
      flags { nodes { position rule reason } }
    }
  }
}`;
const HISTORY = `query ($project: Int!, $task: Int!, $after: String) {
  project(number: $project) {
    task(number: $task) { history(first: 20, after: $after) { ${PAGE} nodes { position kind at textHtml by { name } } } }
  }
}`;

const PLAIN = { project: "Int!", task: "Int!", key: "String" };
const WITH_TEXT = { ...PLAIN, text: "String" };
const ON_A_LOCK = { ...WITH_TEXT, position: "Int" };
/** For each kind of action: how a history words it, its button, and the mutation behind that. */
const ACTIONS = {
  MAP: { past: "began mapping", button: "Map this task", mutation: "mapTask", types: PLAIN, primary: true },
  FINISH: { past: "finished", button: "Finish", mutation: "finishTask", types: WITH_TEXT, primary: true },
  CHECK: {
    past: "began checking",
    button: "Check this task",
    mutation: "checkTasks",
    types: { project: "Int!", tasks: "[Int!]!", key: "String" },
    primary: true,
  },
  GOOD: { past: "marked it good", button: "Mark good", mutation: "markGood", types: WITH_TEXT, primary: true },
  BAD: { past: "sent it back", button: "Mark bad", mutation: "markBad", types: WITH_TEXT },
  RELEASE: { past: "released the lock", button: "Release", mutation: "releaseTask", types: ON_A_LOCK },
  EXTEND: { past: "extended the lock", button: "Extend", mutation: "extendLock", types: PLAIN },
  UNMAPPABLE: { past: "marked it unmappable", button: "Unmappable", mutation: "markUnmappable", types: WITH_TEXT },
  SPLIT: { past: "split it", button: "Split", mutation: "splitTask", types: PLAIN },
  UNDO: { past: "undid a step", button: "Undo", mutation: "undoAction", types: WITH_TEXT },
  COMMENT: { past: "commented", button: "Comment", mutation: "commentOnTask", types: { ...PLAIN, text: "String!" } },
  EXPIRE: { past: "ended an expired lock" },
  SET_STATE: { past: "set its state" },
};

async function openInJosm(commands) {
  try {
    for (const command of commands) await fetch(command, { mode: "no-cors" });
  } catch {
    throw new Error("JOSM did not answer. Start it, and turn on Remote Control in its preferences.");
  }
}

const Editors = ({ task }) => (
  <p class="buttons">
    Open in
    <a class="button" href={task.idUrl} target="_blank" rel="noreferrer">
      iD
    </a>
    <a class="button" href={task.rapidUrl} target="_blank" rel="noreferrer">
      Rapid
    </a>
    <Action run={() => openInJosm(task.josmUrls)}>JOSM</Action>
  </p>
);

const RapidImagery = ({ template }) => (
  <Field
    label="In Rapid, paste this imagery under Background, Custom"
    readOnly
    value={template}
    onFocus={(event) => event.target.select()}
  />
);

function Buttons({ project, task, changed }) {
  const [text, setText] = useState("");
  const act = async (kind) => {
    const { mutation, types } = ACTIONS[kind];
    const values = { project, task: task.number, tasks: [task.number], text, position: task.lock?.position };
    if (text && !types.text) await mutate("commentOnTask", ACTIONS.COMMENT.types, values);
    const result = await mutate(mutation, types, values, kind === "SPLIT" ? "tasks { number }" : "").finally(changed);
    setText("");
    if (kind === "SPLIT") go(`/projects/${project}/tasks/${result.tasks[0].number}`);
  };
  if (!task.allowedActions.length) return null;
  return (
    <>
      <Field as="textarea" label="Comment" rows="2" value={text} onInput={(event) => setText(event.target.value)} />
      <p class="buttons">
        {task.allowedActions.filter((kind) => kind in ACTIONS).map((kind) => (
          <Action key={kind} class={ACTIONS[kind].primary && "primary"} run={() => act(kind)}>
            {ACTIONS[kind].button}
          </Action>
        ))}
      </p>
    </>
  );
}

export function Flag({ project, flag, changed, children }) {
  const types = { project: "Int!", rule: "FlagRule!", positions: "[Int!]!" };
  const dismiss = () =>
    mutate("dismissFlags", types, { project: project.number, rule: flag.rule, positions: [flag.position] }).then(
      changed,
    );
  return (
    <li class="flag">
      <span>
        {children} {flag.reason}
      </span>
      {project.viewerRights.mayCheck && <Action run={dismiss}>Dismiss</Action>}
    </li>
  );
}

export function Task({ project, task, user, version, changed }) {
  const { name, label } = STATES[INDEX[task.state]];
  const isHolder = user && task.lock?.holder.id === user.id;
  const heading = useRef();
  // The button that was pressed is often gone afterwards, and keyboard users would lose their place.
  useEffect(() => {
    if (document.activeElement === document.body) heading.current.focus({ preventScroll: true });
  }, [task.state]);
  return (
    <section class="task" aria-label="Task">
      <h3 ref={heading} tabIndex="-1">
        Task {task.number}{" "}
        <span class="badge" role="status">
          <i class={`swatch ${name}`} /> {label}
        </span>
      </h3>
      {task.lock && (
        <p>
          Locked by {task.lock.holder.name} until <Time at={task.lock.expiresAt} />.
        </p>
      )}
      <Html of={task.instructionsHtml} />
      {isHolder && <Editors task={task} />}
      {isHolder && task.imageryTemplate && <RapidImagery template={task.imageryTemplate} />}
      <Buttons project={project.number} task={task} changed={changed} />
      <ul class="list">
        {task.flags.nodes.map((flag) => (
          <Flag project={project} flag={flag} changed={changed} />
        ))}
      </ul>
      <h4>History</h4>
      <Pages
        query={HISTORY}
        variables={{ project: project.number, task: task.number }}
        version={version}
        pick={(data) => data.project?.task.history}
        empty="Nobody has worked on it yet."
      >
        {(actions) => (
          <ul class="list">
            {actions.map((action) => (
              <li key={action.position}>
                <b>{action.by?.name ?? "The server"}</b> {ACTIONS[action.kind]?.past ?? action.kind} <Time at={action.at} />
                <Html of={action.textHtml} />
              </li>
            ))}
          </ul>
        )}
      </Pages>
    </section>
  );
}
