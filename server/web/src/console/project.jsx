import { Forums } from "./forums.jsx";
import { Badges } from "./home.jsx";
import { numberIn, useQuery, useSession, useSubscription, useThrottled } from "./hooks.js";
import { Messages } from "./messages.jsx";
import { Notifications, SentBack } from "./notifications.jsx";
import { useLiveStates } from "./states.js";
import { Statistics } from "./statistics.jsx";
import { Count, SUMMARY, useColumns } from "./summary.jsx";
import { Loaded, ProgressBar } from "./ui.jsx";
import { Work } from "./work.jsx";

const PROJECT = `query ($project: Int!) {
  project(number: $project) {
    number name status private bbox createdAt startedAt descriptionHtml instructionsHtml
    tasksGeojsonUrl historyCsvUrl contributorsCsvUrl
    messagesEnabled forumsEnabled viewerRights { isMember mayMap mayCheck manages }
  }
}`;
const PROGRESS = `query ($project: Int!) { project(number: $project) { progress { total percentMapped percentDone } } }`;

function Progress({ number, position }) {
  const progress = useQuery(PROGRESS, { project: number }, useThrottled(position, 1000)).data?.project?.progress;
  return progress ? <ProgressBar progress={progress} /> : null;
}

function OwnRow({ row }) {
  return (
    <ul class="own-row" aria-label="New for you">
      {useColumns().map((column) => (
        <li>
          {column.title} <Count row={row} {...column} />
        </li>
      ))}
    </ul>
  );
}

function Page({ project, path: [tab = "tasks", item], row }) {
  const live = useLiveStates(project.number);
  const talks = Boolean(row) || project.viewerRights.manages;
  const tabs = [
    ["tasks", "Map"],
    ["statistics", "Statistics"],
    talks && project.messagesEnabled && ["messages", "Messages"],
    talks && project.forumsEnabled && ["forums", "Forums"],
    talks && ["notifications", "Notifications"],
  ].filter(Boolean);
  if (live.error) return <p class="problem">{live.error}</p>;
  return (
    <>
      <div class="heading">
        <h1>
          {project.name} <Badges project={project} />
        </h1>
        <Progress number={project.number} position={live.position} />
      </div>
      {row && <OwnRow row={row} />}
      <nav class="tabs" aria-label="Project">
        {tabs.map(([name, title]) => (
          <a href={`#/projects/${project.number}/${name}`} aria-current={name === tab ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      {tab === "tasks" && live.states && <Work project={project} live={live} taskNumber={numberIn(item) || null} />}
      {tab === "statistics" && <Statistics project={project} position={live.position} />}
      {tab === "messages" && <Messages project={project} version={row?.newMessages} />}
      {tab === "forums" && <Forums project={project} topic={item} version={row?.newPosts} />}
      {tab === "notifications" && <Notifications project={project.number} version={row?.newNotifications} />}
      {tab === "sent-back" && <SentBack project={project.number} version={row?.tasksSentBack} />}
    </>
  );
}

export function Project({ number, path }) {
  const { user } = useSession();
  const row = useSubscription(user && SUMMARY, { project: number }).data?.synoptic.rows[0];
  return (
    <Loaded result={useQuery(PROJECT, { project: number }, Boolean(row))}>
      {({ project }) =>
        project ? <Page project={project} path={path} row={row} /> : <p class="problem">There is no such project.</p>
      }
    </Loaded>
  );
}
