// All that the console knows of the server: GraphQL over fetch, and subscriptions over one socket.
import { createClient } from "graphql-ws";
import { store } from "./store.js";

const ENDPOINT = new URL("graphql", location.href);
const RETRY_MS = 1000;
const PASSING = ["UNAVAILABLE", "RATE_LIMITED"];

export const offline = store(false);
/** Counts reconnections, after which whatever was read may be stale. */
export const reconnections = store(0);
/** Counts the times that the server took the viewer for a visitor. */
export const sessionDoubts = store(0);

const bump = (counter) => counter.set(counter.get() + 1);

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Unreachable extends Error {}

function wordsFor(error) {
  if (error?.extensions?.code !== "UNAUTHENTICATED" && error?.code !== "UNAUTHENTICATED") return error?.message;
  bump(sessionDoubts);
  return "You are not signed in, or your session has ended.";
}

export async function request(query, variables) {
  let result;
  try {
    const options = { method: "POST", headers: { "content-type": "application/json" } };
    result = await (await fetch(ENDPOINT, { ...options, body: JSON.stringify({ query, variables }) })).json();
  } catch {
    throw new Unreachable("The server cannot be reached.");
  }
  const [error] = result.errors ?? [];
  if (error) throw new (PASSING.includes(error.extensions?.code) ? Unreachable : Error)(wordsFor(error));
  return result.data;
}

/**
 * Runs one mutation, and throws its refusal as an Error. `types` gives each argument's GraphQL type.
 * Where they include `key`, a lost reply is asked for again, which can never do the work twice.
 */
export async function mutate(name, types, values, selection = "") {
  const names = Object.keys(types);
  const declared = names.length ? `(${names.map((each) => `$${each}: ${types[each]}`)})` : "";
  const passed = names.length ? `(${names.map((each) => `${each}: $${each}`)})` : "";
  const query = `mutation ${declared} { ${name}${passed} { ${selection} userErrors { code message } } }`;
  const key = types.key && crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (let attempt = 1; ; attempt++) {
    try {
      const payload = (await request(query, { ...values, key }))[name];
      if (payload.userErrors.length) throw new Error(wordsFor(payload.userErrors[0]));
      return payload;
    } catch (error) {
      if (!(key && error instanceof Unreachable) || attempt === 3) throw error;
      await pause(RETRY_MS);
    }
  }
}

let silence;
const socket = createClient({
  url: ENDPOINT.href.replace(/^http/, "ws"),
  lazy: false,
  keepAlive: 5000,
  retryAttempts: Infinity,
  shouldRetry: () => true,
  retryWait: (retries) => pause(Math.min(retries + 1, 5) * RETRY_MS * (0.5 + Math.random() / 2)),
  on: {
    connected() {
      if (offline.get()) bump(reconnections);
      offline.set(false);
    },
    closed() {
      clearTimeout(silence);
      offline.set(true);
    },
    // A connection that died without a word shows only by a ping going unanswered.
    ping(received) {
      if (!received) silence = setTimeout(() => socket.terminate(), 5000);
    },
    pong: () => clearTimeout(silence),
  },
});

/** A socket keeps the cookie that it was opened with. */
export const reconnect = () => socket.terminate();

/** After a reconnection it subscribes again with `variables` as they are by then. Gives a function that ends it. */
export function subscribe(query, variables, next, fail) {
  let end, timer;
  const start = () => {
    end = socket.subscribe(
      { query, variables },
      {
        next: ({ data, errors }) => (errors ? fail(errors[0].message) : next(data)),
        error(errors) {
          if (PASSING.includes(errors[0]?.extensions?.code)) timer = setTimeout(start, RETRY_MS);
          else fail(wordsFor(errors[0]) ?? "The live connection has ended. Reload the page.");
        },
        complete() {},
      },
    );
  };
  start();
  return () => {
    clearTimeout(timer);
    end();
  };
}
