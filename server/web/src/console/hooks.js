import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { reconnections, request, subscribe, Unreachable } from "./api.js";
import { store, useStore } from "./store.js";

/** The viewer and the operator's settings. */
export const Session = createContext();
export const useSession = () => useContext(Session);

/** Counts the moments at which what has no subscription is read again. */
export const refreshes = store(0);
const refresh = () => document.hidden || refreshes.set(refreshes.get() + 1);
reconnections.listen(refresh);
addEventListener("focus", refresh);
setInterval(refresh, 30_000);

/**
 * The result of `read()`, which `subject` names. When `version` changes it reads again, and shows the last data
 * meanwhile. Data about another subject is never shown.
 */
export function useRead(read, subject, version) {
  const [result, setResult] = useState({});
  const [reloads, setReloads] = useState(0);
  const reload = () => setReloads((count) => count + 1);
  useEffect(() => {
    let current = true;
    read()?.then(
      (data) => current && setResult({ subject, data }),
      (error) => {
        if (!current) return;
        const passing = error instanceof Unreachable;
        if (passing) setTimeout(() => current && reload(), 2000);
        setResult((last) => (passing && last.subject === subject ? last : { subject, error: error.message }));
      },
    );
    return () => (current = false);
  }, [subject, version, reloads]);
  return { ...(result.subject === subject && result), reload };
}

export function useQuery(query, variables, version) {
  const read = () => (query ? request(query, variables) : undefined);
  return useRead(read, JSON.stringify([query, variables]), `${version} ${useStore(refreshes)}`);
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

/** 0, which names nothing, unless this part of the address is a number. */
export const numberIn = (part) => (/^\d{1,9}$/.test(part) ? Number(part) : 0);
