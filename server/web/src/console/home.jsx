import { useState } from "preact/hooks";
import { useSession, useThrottled } from "./hooks.js";
import { Summary } from "./summary.jsx";
import { Field, PAGE, Pages, ProgressBar } from "./ui.jsx";

const PROJECTS = `query ($search: String, $after: String) {
  projects(search: $search, first: 24, after: $after) {
    ${PAGE} nodes { number name status private progress { total percentMapped percentDone } }
  }
}`;

export const Badges = ({ project }) => (
  <>
    {project.private && <span class="badge">private</span>}
    {project.status !== "PUBLISHED" && <span class="badge">{project.status.toLowerCase()}</span>}
  </>
);

export function Home() {
  const [typed, setTyped] = useState("");
  const search = useThrottled(typed, 300);
  return (
    <>
      {useSession().user && <Summary />}
      <section>
        <div class="heading">
          <h2>Projects</h2>
          <Field label="Search" type="search" value={typed} onInput={(event) => setTyped(event.target.value)} />
        </div>
        <Pages
          key={search}
          query={PROJECTS}
          variables={{ search }}
          pick={(data) => data.projects}
          empty="No projects found."
        >
          {(projects) => (
            <ul class="cards">
              {projects.map((project) => (
                <li key={project.number} class="card">
                  <h3>
                    <a href={`#/projects/${project.number}`}>{project.name}</a> <Badges project={project} />
                  </h3>
                  <ProgressBar progress={project.progress} />
                </li>
              ))}
            </ul>
          )}
        </Pages>
      </section>
    </>
  );
}
