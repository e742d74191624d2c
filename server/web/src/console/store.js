// Values that live outside any component, and that components can follow.
import { useEffect, useState } from "preact/hooks";

export function store(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useStore(source) {
  const [, refresh] = useState();
  useEffect(() => {
    refresh({});
    return source.listen(() => refresh({}));
  }, [source]);
  return source.get();
}
