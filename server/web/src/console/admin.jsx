// The work queue and the scheduled modules.
import { useEffect } from "preact/hooks";
import { mutate } from "./api.js";
import { useQuery } from "./hooks.js";
import { Action, count, duration, Loaded, Table, Time } from "./ui.jsx";

const JOBS = `{
  jobs {
    queue { task waiting running retrying failed oldestSeconds }
    work(errorsOnly: true) { totalCount nodes { id task entity recordId attempts error } }
    modules {
      name schedule
      runs(first: 1) { nodes { startedAt seconds count error } }
      failures: runs(first: 1, failedOnly: true) { nodes { startedAt error } }
    }
  }
}`;
const REFRESH_MS = 3000;

const Queue = ({ depths }) => (
  <Table label="Work queue" columns={["Task", "Waiting", "Running", "Retrying", "Failed", "Oldest"]}>
    {depths.map((depth) => (
      <tr key={depth.task}>
        <th scope="row">{depth.task}</th>
        {[depth.waiting, depth.running, depth.retrying, depth.failed].map((rows) => (
          <td>{count(rows)}</td>
        ))}
        <td>{depth.oldestSeconds !== null && duration(depth.oldestSeconds)}</td>
      </tr>
    ))}
  </Table>
);

const Failures = ({ rows, change }) =>
  rows.map((row) => (
    <article key={row.id} class="card">
      <b>{row.task}</b> {row.entity} {row.recordId}, attempt {row.attempts}
      <p class="problem">{row.error}</p>
      <p class="buttons">
        <Action run={() => change("retryWork", { ids: "[ID!]" }, { ids: [row.id] })}>Retry</Action>
        <Action run={() => change("discardWork", { ids: "[ID!]" }, { ids: [row.id] })}>Discard</Action>
      </p>
    </article>
  ));

const Modules = ({ modules, change }) => (
  <Table label="Modules" columns={["Module", "Schedule", "Last run", "Took", "Handled", "Run"]}>
    {modules.map(
      ({
        name,
        schedule,
        runs: {
          nodes: [run],
        },
        failures: {
          nodes: [failure],
        },
      }) => (
        <tr key={name}>
          <th scope="row">
            {name}
            {failure && (
              <small class={run.error ? "problem" : "quiet"}>
                Failed <Time at={failure.startedAt} />: {failure.error}
              </small>
            )}
          </th>
          <td>{schedule}</td>
          <td>{run ? <Time at={run.startedAt} /> : "never"}</td>
          <td>{run && `${count(Math.round(run.seconds * 1000))} ms`}</td>
          <td>{run && count(run.count)}</td>
          <td>
            <Action aria-label={`Run ${name}`} run={() => change("runJobs", { tasks: "[String!]" }, { tasks: [name] })}>
              Now
            </Action>
          </td>
        </tr>
      ),
    )}
  </Table>
);

export function Admin() {
  const result = useQuery(JOBS);
  const change = (...mutation) => mutate(...mutation).then(result.reload);
  useEffect(() => {
    const timer = setInterval(result.reload, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  if (result.data?.jobs.modules.length === 0) return <p class="problem">Only admins may see this page.</p>;
  return (
    <Loaded result={result}>
      {({ jobs: { queue, work, modules } }) => (
        <>
          <section>
            <h2>Work queue</h2>
            {queue.length ? <Queue depths={queue} /> : <p class="quiet">It is empty.</p>}
          </section>
          {work.totalCount > 0 && (
            <section>
              <div class="heading">
                <h2>Failures ({count(work.totalCount)})</h2>
                <Action run={() => change("retryWork", {})}>Retry all</Action>
              </div>
              <Failures rows={work.nodes} change={change} />
            </section>
          )}
          <section>
            <h2>Modules</h2>
            <Modules modules={modules} change={change} />
          </section>
        </>
      )}
    </Loaded>
  );
}
