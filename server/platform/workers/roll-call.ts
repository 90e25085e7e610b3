import type { Context } from "../context";
import { isLost, REMEMBERED_MS, workersSeenWithin } from "./fleet/fleet";

/** Gives a function that logs which workers have joined, left or fallen silent since it was last called. */
export function rollCall(context: Context): () => void {
  let present = new Map<string, string>();
  return () => {
    const known = workersSeenWithin(context, REMEMBERED_MS);
    const live = known.filter((worker) => !isLost(worker));
    const now = new Map(live.map(({ id, name }) => [id, name]));
    for (const [id, worker] of now) if (!present.has(id)) context.log.info({ worker }, "A worker joined");
    for (const [id, worker] of present) {
      if (now.has(id)) continue;
      // One that says goodbye is forgotten at once.
      if (known.some((each) => each.id === id)) context.log.error({ worker }, "A worker was lost");
      else context.log.info({ worker }, "A worker left");
    }
    present = now;
  };
}
