// The small parts that every view is made of.
import { useState } from "preact/hooks";
import { request } from "./api.js";
import { refreshes, useRead } from "./hooks.js";
import { store, useStore } from "./store.js";

const refusal = store(null);

/** Runs what the user asked for, and puts a refusal into words. Gives whether it worked. */
export async function attempt(work) {
  refusal.set(null);
  try {
    await work();
    return true;
  } catch (error) {
    refusal.set(error.message);
    return false;
  }
}

export function Refusal() {
  const message = useStore(refusal);
  return (
    message && (
      <div class="refusal" role="alert">
        <span>{message}</span>
        <button onClick={() => refusal.set(null)}>Dismiss</button>
      </div>
    )
  );
}
addEventListener("hashchange", () => refusal.set(null));

function useBusy(work) {
  const [busy, setBusy] = useState(false);
  const run = async (...given) => {
    if (busy) return;
    setBusy(true);
    await attempt(() => work(...given));
    setBusy(false);
  };
  return [busy, run];
}

/** Stays focusable while it works, so that keyboard users keep their place. */
export function Action({ run, ...rest }) {
  const [busy, onClick] = useBusy(run);
  return <button type="button" aria-busy={busy} onClick={onClick} {...rest} />;
}

/** `submit` gets the fields by name. They are emptied only once it has worked. */
export function Form({ submit, button, children, ...rest }) {
  const [busy, run] = useBusy(async (form) => {
    await submit(Object.fromEntries(new FormData(form)));
    form.reset();
  });
  const onSubmit = (event) => {
    event.preventDefault();
    run(event.currentTarget);
  };
  return (
    <form onSubmit={onSubmit} {...rest}>
      {children}
      <button class="primary" aria-busy={busy}>
        {button}
      </button>
    </form>
  );
}

export const Field = ({ label, as: Control = "input", ...rest }) => (
  <label class="field">
    <span>{label}</span>
    <Control {...rest} />
  </label>
);

export const Check = ({ label, ...rest }) => (
  <label class="check">
    <input type="checkbox" {...rest} /> {label}
  </label>
);

export function Loaded({ result: { data, error }, children }) {
  if (data) return children(data);
  return error ? <p class="problem">{error}</p> : <p class="quiet">Loading…</p>;
}

export const PAGE = "pageInfo { hasNextPage endCursor }";

/**
 * A connection, a page at a time or `whole`. `query` takes `$after`, `pick` finds the connection in its data,
 * and children show all the nodes that are loaded.
 */
export function Pages({ query, variables, version, pick, empty, whole, children }) {
  const [pages, setPages] = useState(1);
  const read = async () => {
    const nodes = [];
    let pageInfo = { hasNextPage: true };
    for (let loaded = 0; pageInfo.hasNextPage && (whole || loaded < pages); loaded++) {
      const page = pick(await request(query, { ...variables, after: pageInfo.endCursor }));
      nodes.push(...(page?.nodes ?? []));
      pageInfo = page?.pageInfo ?? {};
    }
    return { nodes, more: pageInfo.hasNextPage };
  };
  const result = useRead(read, JSON.stringify([query, variables]), `${version} ${pages} ${useStore(refreshes)}`);
  return (
    <Loaded result={result}>
      {({ nodes, more }) => (
        <>
          {nodes.length ? children(nodes, result.reload) : <p class="quiet">{empty}</p>}
          {more && (
            <button class="more" onClick={() => setPages(pages + 1)}>
              Show more
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

/** Only for the API's `…Html` fields, which the server has sanitised. All other text goes in as text. */
export const Html = ({ of }) => (of ? <div class="prose" dangerouslySetInnerHTML={{ __html: of }} /> : null);

export const Time = ({ at }) => (
  <time dateTime={at}>{new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}</time>
);

export const count = (number) => number.toLocaleString();
/** Rounded down, so that 100% means that nothing is left. */
export const percent = (share) => `${Math.floor(share)}%`;

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const ProgressBar = ({ progress: { percentMapped, percentDone, total } }) => (
  <div class="progress">
    <div class="bar" aria-hidden="true">
      <i class="TO_CHECK" style={{ width: `${percentMapped}%` }} />
      <i class="DONE" style={{ width: `${percentDone}%` }} />
    </div>
    <small>
      {percent(percentMapped)} mapped · {percent(percentDone)} done · {count(total)} {total === 1 ? "task" : "tasks"}
    </small>
  </div>
);

export const Table = ({ label, columns, children }) => (
  <div class="scroll" tabIndex="0" role="region" aria-label={label}>
    <table>
      <thead>
        <tr>{columns.map((column) => (typeof column === "string" ? <th scope="col">{column}</th> : column))}</tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </div>
);
