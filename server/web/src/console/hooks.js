import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { reconnections, request, subscribe } from "./api.js";
import { useStore } from "./store.js";

/** The viewer and the operator's settings. */
export const Session = createContext();
export const useSession = () => useContext(Session);

/** Reads again when the variables or `version` change, and shows the last data meanwhile. */
export function useQuery(query, variables, version) {
  const [result, setResult] = useState({});
  const [reloads, setReloads] = useState(0);
  const reconnected = useStore(reconnections);
  useEffect(() => {
    let current = true;
    if (query) {
      request(query, variables).then(
        (data) => current && setResult({ data }),
        (error) => current && setResult((last) => ({ ...last, error: error.message })),
      );
    }
    return () => (current = false);
  }, [query, JSON.stringify(variables), version, reloads, reconnected]);
  return { ...result, reload: () => setReloads((count) => count + 1) };
}

export function useSubscription(query, variables) {
  const [result, setResult] = useState({});
  useEffect(
    () =>
      query
        ? subscribe(
            query,
            variables,
            (data) => setResult({ data }),
            (error) => setResult({ error }),
          )
        : undefined,
    [query, JSON.stringify(variables)],
  );
  return result;
}

/** Follows `value`, but changes at most once in `ms`. */
export function useThrottled(value, ms) {
  const [shown, setShown] = useState(value);
  const changedAt = useRef(0);
  useEffect(() => {
    if (value === shown) return;
    const timer = setTimeout(
      () => {
        changedAt.current = Date.now();
        setShown(value);
      },
      Math.max(0, changedAt.current + ms - Date.now()),
    );
    return () => clearTimeout(timer);
  }, [value]);
  return shown;
}

/** The parts of the address after `#/`. */
export function usePath() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash.split("/").slice(1).filter(Boolean);
}

export const go = (path) => (location.hash = path);
