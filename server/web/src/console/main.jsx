import { render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Admin } from "./admin.jsx";
import { offline, reconnect, sessionDoubts } from "./api.js";
import { NewProject } from "./create.jsx";
import { Home } from "./home.jsx";
import { numberIn, Session, usePath, useQuery, useSession } from "./hooks.js";
import { Notifications } from "./notifications.jsx";
import { Project } from "./project.jsx";
import { useStore } from "./store.js";
import "maplibre-gl/dist/maplibre-gl.css";
import "./style.css";
import { Action, Loaded, Refusal } from "./ui.jsx";

const SESSION = `{
  viewer { user { id name rights { admin createProjects } } }
  site { publicUrl osmSignInUrl messagesColumn forumsColumn overviewOnRequest baseMap { tiles attribution } }
}`;

async function signOut() {
  await fetch("auth/sign-out", { method: "POST" });
  location.reload();
}

function Header() {
  const { user, site } = useSession();
  const here = encodeURIComponent(location.hash.slice(1));
  return (
    <header>
      <a class="brand" href="#/">
        Mapledger
      </a>
      <nav aria-label="Site">
        {user && <a href="#/notifications">Notifications</a>}
        {user?.rights.createProjects && <a href="#/new">New project</a>}
        {user?.rights.admin && <a href="#/admin">Jobs</a>}
        <a href="graphql">API</a>
      </nav>
      <div class="account">
        {user && <span>{user.name}</span>}
        {user && <Action run={signOut}>Sign out</Action>}
        {!user && site.osmSignInUrl && <a href={`${site.osmSignInUrl}?next=${here}`}>Sign in with OpenStreetMap</a>}
        {!user && !site.osmSignInUrl && <span>To sign in, ask an admin for a link.</span>}
      </div>
    </header>
  );
}

function View({ path: [view, number, ...rest] }) {
  if (view === "projects") return <Project key={number} number={numberIn(number)} path={rest} />;
  if (view === "notifications") return <Notifications />;
  if (view === "new") return <NewProject />;
  if (view === "admin") return <Admin />;
  return <Home />;
}

function Console() {
  const path = usePath();
  const session = useQuery(SESSION, {}, useStore(sessionDoubts));
  const who = session.data && (session.data.viewer?.user.id ?? "visitor");
  const before = useRef();
  useEffect(() => {
    if (before.current && who) reconnect();
    before.current = who ?? before.current;
  }, [who]);
  return (
    <>
      {useStore(offline) && (
        <p class="offline" role="status">
          The connection is lost. Reconnecting…
        </p>
      )}
      <Loaded result={session}>
        {({ viewer, site }) => (
          <Session.Provider value={{ user: viewer?.user, site }}>
            <Header />
            <main key={who}>
              <View path={path} />
            </main>
          </Session.Provider>
        )}
      </Loaded>
      <Refusal />
    </>
  );
}

render(<Console />, document.getElementById("console"));
