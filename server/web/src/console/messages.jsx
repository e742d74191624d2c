import { useState } from "preact/hooks";
import { mutate } from "./api.js";
import { useQuery, useThrottled } from "./hooks.js";
import { Action, attempt, Check, Field, Form, Html, PAGE, Pages, Time } from "./ui.jsx";

const MESSAGES = `query ($project: Int!, $sent: Boolean!, $after: String) {
  viewer {
    messages(project: $project, sent: $sent, first: 20, after: $after) {
      ${PAGE} nodes { id subject bodyHtml read sentAt sender { name } to { name } toRoles toAll }
    }
  }
}`;
const MEMBERS = `query ($project: Int!, $search: String) {
  project(number: $project) { members(search: $search, first: 50) { nodes { user { id name origin } } } }
}`;
const GROUPS = { all: "All members", MAPPER: "Mappers", CHECKER: "Checkers", MANAGER: "Managers" };

function Message({ message, changed }) {
  const ids = [message.id];
  const mark = (read) => mutate("markMessages", { ids: "[ID!]!", read: "Boolean!" }, { ids, read }).then(changed);
  const [answered, setAnswered] = useState(false);
  const reply = async ({ body }) => {
    await mutate("replyToMessage", { message: "ID!", body: "String!", key: "String" }, { message: message.id, body });
    setAnswered(true);
  };
  const groups = message.toAll ? ["all"] : message.toRoles;
  const to = [...groups.map((group) => GROUPS[group]), ...message.to.map(({ name }) => name)];
  return (
    <details class="card" onToggle={({ target }) => target.open && !message.read && attempt(() => mark(true))}>
      <summary>
        <b>{message.subject}</b> {!message.read && <span class="badge new">unread</span>}
        <small>
          {message.sender.name} to {to.join(", ")} · <Time at={message.sentAt} />
        </small>
      </summary>
      <Html of={message.bodyHtml} />
      <p class="buttons">
        <Action run={() => mark(!message.read)}>Mark {message.read ? "unread" : "read"}</Action>
        <Action run={() => mutate("deleteMessages", { ids: "[ID!]!" }, { ids }).then(changed)}>Delete</Action>
      </p>
      <Form button="Reply" submit={reply}>
        <Field as="textarea" label="Your reply" name="body" rows="2" required />
        {answered && <p role="status">Your reply was sent.</p>}
      </Form>
    </details>
  );
}

function Compose({ project, sent }) {
  const [typed, setTyped] = useState("");
  const search = useThrottled(typed, 300);
  const members = useQuery(MEMBERS, { project: project.number, search }).data?.project?.members.nodes ?? [];
  const types = {
    project: "Int!",
    subject: "String!",
    body: "String!",
    to: "[ID!]!",
    toRoles: "[Role!]!",
    toAll: "Boolean!",
    key: "String",
  };
  const send = async ({ recipient, ...words }) => {
    const toAll = recipient === "all";
    const [to, toRoles] = recipient in GROUPS ? [[], toAll ? [] : [recipient]] : [[recipient], []];
    await mutate("sendMessage", types, { project: project.number, to, toRoles, toAll, ...words });
    sent();
  };
  return (
    <Form class="card" button="Send" submit={send}>
      <h3>New message</h3>
      <Field label="Find a member" type="search" value={typed} onInput={(event) => setTyped(event.target.value)} />
      <Field as="select" label="To" name="recipient" required>
        <option value="">Choose…</option>
        {project.viewerRights.manages &&
          Object.entries(GROUPS).map(([value, name]) => <option value={value}>{name}</option>)}
        {members.map(({ user }) => (
          <option key={user.id} value={user.id}>
            {user.name}
            {user.origin === "OSM" && " (OpenStreetMap)"}
          </option>
        ))}
      </Field>
      <Field label="Subject" name="subject" required />
      <Field as="textarea" label="Message" name="body" rows="4" required />
    </Form>
  );
}

export function Messages({ project, version }) {
  const [sent, setSent] = useState(false);
  const [written, setWritten] = useState(0);
  return (
    <div class="work">
      <section>
        <div class="heading">
          <h2>{sent ? "Sent" : "Received"}</h2>
          <Check label="Show sent" checked={sent} onChange={() => setSent(!sent)} />
        </div>
        <Pages
          key={sent}
          query={MESSAGES}
          variables={{ project: project.number, sent }}
          version={`${version} ${written}`}
          pick={(data) => data.viewer?.messages}
          empty="No messages."
        >
          {(messages, reload) =>
            messages.map((message) => <Message key={message.id} message={message} changed={reload} />)
          }
        </Pages>
      </section>
      <Compose project={project} sent={() => (setSent(true), setWritten(written + 1))} />
    </div>
  );
}
