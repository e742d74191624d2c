// What the viewer has been told of, and their tasks that came back.
import { useState } from "preact/hooks";
import { mutate } from "./api.js";
import { Action, attempt, Html, PAGE, Pages, Time } from "./ui.jsx";

const NOTIFICATIONS = `query ($project: Int, $after: String) {
  viewer {
    notifications(project: $project, first: 30, after: $after) {
      ${PAGE} nodes { id text at read project { number name } task { number } post { topic { id } } }
    }
  }
}`;
const SENT_BACK = `query ($project: Int, $after: String) {
  viewer { sentBack(project: $project, after: $after) { ${PAGE} nodes { task { number } verdict { textHtml at by { name } } } } }
}`;

const placeOf = ({ project, task, post }) =>
  `#/projects/${project.number}${task ? `/tasks/${task.number}` : post ? `/forums/${post.topic.id}` : ""}`;

export function Notifications({ project, version }) {
  const [marked, setMarked] = useState(0);
  const mark = (ids) =>
    mutate("markNotifications", { ids: "[ID!]", project: "Int" }, { ids, project }).then(() => setMarked(marked + 1));
  return (
    <section class="narrow">
      <div class="heading">
        <h2>Notifications</h2>
        <Action run={() => mark()}>Mark all read</Action>
      </div>
      <Pages
        query={NOTIFICATIONS}
        variables={{ project }}
        version={`${version} ${marked}`}
        pick={(data) => data.viewer?.notifications}
        empty="Nothing yet."
      >
        {(notifications) => (
          <ul class="list card">
            {notifications.map((each) => (
              <li key={each.id}>
                <a href={placeOf(each)} onClick={() => attempt(() => mark([each.id]))}>
                  {each.text}
                </a>{" "}
                {!each.read && <span class="badge new">unread</span>}
                <small>
                  {each.project.name} · <Time at={each.at} />
                </small>
              </li>
            ))}
          </ul>
        )}
      </Pages>
    </section>
  );
}

export const SentBack = ({ project, version }) => (
  <section class="narrow">
    <h2>Sent back to you</h2>
    <Pages
      query={SENT_BACK}
      variables={{ project }}
      version={version}
      pick={(data) => data.viewer?.sentBack}
      empty="Nothing."
    >
      {(items) =>
        items.map(({ task, verdict }) => (
          <article key={task.number} class="card">
            <a href={`#/projects/${project}/tasks/${task.number}`}>Task {task.number}</a>, by {verdict.by?.name}{" "}
            <Time at={verdict.at} />
            <Html of={verdict.textHtml} />
          </article>
        ))
      }
    </Pages>
  </section>
);
