// What is new for the viewer, by project. The server sorts, and sends the table again whenever it changes.
import { useState } from "preact/hooks";
import { mutate } from "./api.js";
import { useSession, useSubscription } from "./hooks.js";
import { Action, attempt, Check, count, Loaded, Table } from "./ui.jsx";

export const SUMMARY = `subscription ($project: Int, $orderBy: [SynopticOrder!], $includeHidden: Boolean! = false) {
  synoptic(project: $project, orderBy: $orderBy, includeHidden: $includeHidden) {
    notice
    rows {
      project { number name }
      newMessages newPosts newNotifications tasksSentBack tasksToCheck hiddenInSummary hiddenAltogether
    }
  }
}`;

export function useColumns() {
  const { site } = useSession();
  return [
    site.messagesColumn && { title: "New messages", column: "NEW_MESSAGES", field: "newMessages", tab: "/messages" },
    site.forumsColumn && { title: "New posts", column: "NEW_POSTS", field: "newPosts", tab: "/forums" },
    { title: "Notifications", column: "NEW_NOTIFICATIONS", field: "newNotifications", tab: "/notifications" },
    { title: "Sent back", column: "TASKS_SENT_BACK", field: "tasksSentBack", tab: "/sent-back" },
    { title: "To check", column: "TASKS_TO_CHECK", field: "tasksToCheck", tab: "" },
  ].filter(Boolean);
}

export function Count({ row, field, tab }) {
  if (row[field] === null) return <span class="quiet">none</span>;
  return (
    <a class={row[field] ? "new" : "quiet"} href={`#/projects/${row.project.number}${tab}`}>
      {count(row[field])}
    </a>
  );
}

/** A click sorts by the column or turns it round. With shift, the other columns stay. */
function sortedBy(order, column, keepOthers) {
  const before = order.find((each) => each.column === column);
  const next = { column, descending: before ? !before.descending : column !== "PROJECT_NAME" };
  if (!keepOthers) return [next];
  return before ? order.map((each) => (each === before ? next : each)) : [...order, next];
}

function SortingHeader({ title, column, order, setOrder }) {
  const rank = order.findIndex((each) => each.column === column);
  const direction = rank < 0 ? undefined : order[rank].descending ? "descending" : "ascending";
  return (
    <th scope="col" aria-sort={direction}>
      <button
        title="Shift-click to sort by several"
        onClick={(event) => setOrder(sortedBy(order, column, event.shiftKey))}
      >
        {title}
        <span aria-hidden="true">
          {direction && (order[rank].descending ? " ▼" : " ▲")}
          {direction && order.length > 1 && rank + 1}
        </span>
      </button>
    </th>
  );
}

function Rows({ variables, children }) {
  return (
    <Loaded result={useSubscription(SUMMARY, variables)}>
      {({ synoptic: { notice, rows } }) =>
        rows.length ? children(rows) : <p class="quiet">{notice ?? "Nothing here. Map a task to join a project."}</p>
      }
    </Loaded>
  );
}

function Overview() {
  const [order, setOrder] = useState([]);
  const columns = useColumns();
  const headers = [{ title: "Project", column: "PROJECT_NAME" }, ...columns].map((each) => (
    <SortingHeader {...each} order={order} setOrder={setOrder} />
  ));
  return (
    <Rows variables={{ orderBy: order }}>
      {(rows) => (
        <Table label="Summary" columns={headers}>
          {rows.map((row) => (
            <tr key={row.project.number}>
              <th scope="row">
                <a href={`#/projects/${row.project.number}`}>{row.project.name}</a>
              </th>
              {columns.map((column) => (
                <td>
                  <Count row={row} {...column} />
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </Rows>
  );
}

function Hiding({ label, mutation, project, hidden }) {
  const change = async ({ target }) => {
    const values = { project: project.number, hidden: target.checked };
    if (!(await attempt(() => mutate(mutation, { project: "Int!", hidden: "Boolean!" }, values))))
      target.checked = hidden;
  };
  return <Check aria-label={`${label}: ${project.name}`} checked={hidden} onChange={change} />;
}

function move(rows, from, to) {
  const projects = rows.map((row) => row.project.number);
  projects.splice(Math.max(to, 0), 0, ...projects.splice(from, 1));
  return mutate("orderProjects", { projects: "[Int!]!" }, { projects });
}

const Options = () => (
  <Rows variables={{ includeHidden: true }}>
    {(rows) => (
      <Table label="Options" columns={["Project", "Hide here", "Hide altogether", "Order"]}>
        {rows.map(({ project, hiddenInSummary, hiddenAltogether }, place) => (
          <tr key={project.number}>
            <th scope="row">{project.name}</th>
            <td>
              <Hiding label="Hide here" mutation="hideInSynoptic" project={project} hidden={hiddenInSummary} />
            </td>
            <td>
              <Hiding label="Hide altogether" mutation="hideProject" project={project} hidden={hiddenAltogether} />
            </td>
            <td class="nowrap">
              <Action aria-label={`Move up: ${project.name}`} run={() => move(rows, place, place - 1)}>
                ↑
              </Action>{" "}
              <Action aria-label={`Move down: ${project.name}`} run={() => move(rows, place, place + 1)}>
                ↓
              </Action>
            </td>
          </tr>
        ))}
      </Table>
    )}
  </Rows>
);

export function Summary() {
  const [wanted, setWanted] = useState(!useSession().site.overviewOnRequest);
  const [options, setOptions] = useState(false);
  return (
    <section>
      <div class="heading">
        <h2>New for you</h2>
        {wanted && <button onClick={() => setOptions(!options)}>{options ? "Done" : "Options"}</button>}
      </div>
      {!wanted ? (
        <button onClick={() => setWanted(true)}>Load the summary</button>
      ) : options ? (
        <Options />
      ) : (
        <Overview />
      )}
    </section>
  );
}
