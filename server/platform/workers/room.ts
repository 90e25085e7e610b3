import { diskIsFull } from "../../engine/base";
import type { Ports } from "../ports";

/** How long a worker that met a full disk takes no other job. */
export const REST_MS = 3000;

/** Runs a stage only while there is room. However one ends on a full disk, that says nothing of a bug or a patch. */
export async function withRoom<Output>({ storage }: Ports, run: () => Promise<Output>): Promise<Output> {
  const requireRoom = (): void => {
    if (!storage.hasRoom()) throw diskIsFull();
  };
  requireRoom();
  return run().finally(requireRoom);
}
