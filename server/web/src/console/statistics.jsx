import { useQuery, useThrottled } from "./hooks.js";
import { Flag } from "./task.jsx";
import { count, duration, Loaded, PAGE, Pages, percent, Table } from "./ui.jsx";

const STATISTICS = `query ($project: Int!) {
  project(number: $project) {
    progress { percentMapped percentDone }
    progressByDay(first: 1000) { nodes { day progress { percentMapped percentDone } } }
    contributors(first: 15) { nodes { user { name } effort { mapped checked sentBack secondsMapping secondsChecking } } }
    hardestTasks(first: 15) { nodes { task { number } rounds mappers badVerdicts secondsLocked } }
  }
}`;
const FLAGS = `query ($project: Int!, $after: String) {
  project(number: $project) { flags(first: 10, after: $after) { ${PAGE} nodes { position rule reason task { number } } } }
}`;
const DAY_MS = 86_400_000;

/** From nothing at the first action, through the end of each day, to the present. */
function pointsOf(project, days, now) {
  const ends = days.map(({ day, progress }) => ({ at: Date.parse(day) + DAY_MS, ...progress }));
  const start = { at: Date.parse(project.startedAt ?? project.createdAt), percentMapped: 0, percentDone: 0 };
  const past = ends.filter(({ at }) => at < Date.now()).sort((a, b) => a.at - b.at);
  return [start, ...past, { at: Date.now(), ...now }];
}

function Chart({ points }) {
  const [first, last] = [points[0], points.at(-1)];
  const x = (at) => (100 * (at - first.at)) / Math.max(last.at - first.at, 1);
  const area = (field) => `${points.map((point) => `${x(point.at)},${100 - point[field]}`).join(" ")} 100,100`;
  const style = last.at - first.at < DAY_MS ? { timeStyle: "short" } : { dateStyle: "medium" };
  const summary = `Mapped has reached ${percent(last.percentMapped)}, and done ${percent(last.percentDone)}.`;
  return (
    <figure class="chart">
      <div class="axis" aria-hidden="true">
        <small>100%</small>
        <small>50%</small>
        <small>0%</small>
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={summary}>
        <polygon class="TO_CHECK" points={area("percentMapped")} />
        <polygon class="DONE" points={area("percentDone")} />
        <path d="M0 25H100M0 50H100M0 75H100" />
      </svg>
      <figcaption>
        <small>{new Date(first.at).toLocaleString([], style)}</small>
        <small>
          <i class="swatch TO_CHECK" /> Mapped <i class="swatch DONE" /> Done
        </small>
        <small>Now</small>
      </figcaption>
    </figure>
  );
}

export function Statistics({ project, position }) {
  const version = useThrottled(position, 10_000);
  const link = (task) => <a href={`#/projects/${project.number}/tasks/${task.number}`}>Task {task.number}</a>;
  return (
    <Loaded result={useQuery(STATISTICS, { project: project.number }, version)}>
      {({ project: { progress, progressByDay, contributors, hardestTasks } }) => (
        <div class="columns">
          <section>
            <h2>Progress</h2>
            <Chart points={pointsOf(project, progressByDay.nodes, progress)} />
            <p class="buttons">
              Download <a href={project.tasksGeojsonUrl}>tasks</a> <a href={project.historyCsvUrl}>history</a>{" "}
              <a href={project.contributorsCsvUrl}>contributors</a>
            </p>
          </section>
          <section>
            <h2>Open flags</h2>
            <Pages
              query={FLAGS}
              variables={{ project: project.number }}
              version={version}
              pick={(data) => data.project?.flags}
              empty="None."
            >
              {(flags, reload) => (
                <ul class="list">
                  {flags.map((flag) => (
                    <Flag project={project} flag={flag} changed={reload}>
                      {link(flag.task)}:
                    </Flag>
                  ))}
                </ul>
              )}
            </Pages>
          </section>
          <section>
            <h2>Contributors</h2>
            <Table label="Contributors" columns={["Name", "Mapped", "Checked", "Sent back", "Time"]}>
              {contributors.nodes.map(({ user, effort }) => (
                <tr>
                  <th scope="row">{user.name}</th>
                  <td>{count(effort.mapped)}</td>
                  <td>{count(effort.checked)}</td>
                  <td>{count(effort.sentBack)}</td>
                  <td>{duration(effort.secondsMapping + effort.secondsChecking)}</td>
                </tr>
              ))}
            </Table>
          </section>
          <section>
            <h2>Hardest tasks</h2>
            <Table label="Hardest tasks" columns={["Task", "Rounds", "Mappers", "Sent back", "Locked"]}>
              {hardestTasks.nodes.map((each) => (
                <tr>
                  <th scope="row">{link(each.task)}</th>
                  <td>{each.rounds}</td>
                  <td>{each.mappers}</td>
                  <td>{each.badVerdicts}</td>
                  <td>{duration(each.secondsLocked)}</td>
                </tr>
              ))}
            </Table>
          </section>
        </div>
      )}
    </Loaded>
  );
}
