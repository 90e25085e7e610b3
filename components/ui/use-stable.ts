import { useCallback, useLayoutEffect, useRef } from "react";

/** A handler that stays the same function and calls the newest, so that a memoised child isn't drawn again for it. */
export function useStable<Args extends unknown[]>(handler: (...args: Args) => void): (...args: Args) => void {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...args) => latest.current(...args), []);
}

/** Tells `useSyncExternalStore` of changes to state that lives outside React. */
export function createSignal(): { subscribe(listener: () => void): () => void; announce(): void } {
  const listeners = new Set<() => void>();
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    announce() {
      for (const listener of listeners) listener();
    },
  };
}
