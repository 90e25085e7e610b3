import { useEffect, useState } from "react";
import { orElse } from "@/server/engine/base";

interface Kept<Value> {
  value: Value;
  set(change: (current: Value) => Value): void;
  /** For when it has been sent, or given up. */
  forget(): void;
}

/** What is typed, kept in this browser tab so that it outlasts Back and a reload. */
export function useKept<Value>(key: string, initial: Value): Kept<Value> {
  const [typed, setTyped] = useState<Value>();
  // After the first render, which has to match the server's.
  useEffect(() => setTyped(JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined), [key]);
  useEffect(() => {
    // It may not fit.
    if (typed !== undefined) orElse(() => sessionStorage.setItem(key, JSON.stringify(typed)), undefined);
  }, [key, typed]);
  return {
    value: typed ?? initial,
    set: (change) => setTyped((current) => change(current ?? initial)),
    forget: () => sessionStorage.removeItem(key),
  };
}
