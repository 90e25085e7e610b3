import { statfsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { diskIsFull, HOUR_MS, MEGABYTE } from "../../engine/base";
import { DEFAULT_TOOLCHAINS } from "../../engine/languages";
import type { Housekeeping } from "../../engine/ports";
import type { SandboxStatus } from "../../engine/task";
import type { Ports } from "../context";
import type { Logger } from "../logger";

/** Jobs leave this much, so that reviews and uploads can still be stored. On a tiny disk, it is a share. */
const RESERVE = { bytes: 128 * MEGABYTE, share: 0.05 };

export function hasRoomIn(folder: string): boolean {
  try {
    const { bavail, blocks, bsize } = statfsSync(folder);
    return bavail * bsize >= Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share);
  } catch {
    // A folder that is not there yet, or a file system that doesn't say.
    return true;
  }
}

/** How long a worker that met a full disk takes no other job. */
export const REST_MS = 3000;

/** Runs a stage only while there is room. However one ends on a full disk, that says nothing of a bug or a patch. */
export async function withRoom<Output>({ hasRoom }: Ports, run: () => Promise<Output>): Promise<Output> {
  const requireRoom = (): void => {
    if (!hasRoom()) throw diskIsFull();
  };
  requireRoom();
  return run().finally(requireRoom);
}

const CHECK_EVERY_MS = 30_000;

/** Gives what was last found, and looks again in the background when that is due. */
export function watchSandbox({ sandboxes }: Ports, signal: AbortSignal): () => SandboxStatus | null {
  let found: SandboxStatus | null = null;
  let nextCheck = 0;

  async function check(): Promise<void> {
    nextCheck = Number.POSITIVE_INFINITY;
    // A check that fails leaves the sandbox unknown. The jobs that need it report why.
    found = await sandboxes.status(DEFAULT_TOOLCHAINS.node, signal).catch(() => null);
    nextCheck = performance.now() + CHECK_EVERY_MS;
  }

  return () => {
    if (performance.now() >= nextCheck) void check();
    return found;
  };
}

const SWEEP_MS = 60_000;

/** Sweeps what dead processes left, at once and then every minute, until it is stopped. */
export async function keepSweeping(housekeeping: Housekeeping, log: Logger, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const { removed, failed } = await housekeeping.sweep();
    if (removed.length > 0) log.info({ removed }, "leftovers swept");
    if (failed.length > 0) log.warn({ failed }, "leftovers not swept yet");
    await sleep(SWEEP_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}

/** For a worker that has no database, and so no collector. It asks its server what must stay. */
export async function keepWithinBudget(
  housekeeping: Housekeeping,
  budgetBytes: number,
  askIrreplaceable: () => Promise<string[]>,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await askIrreplaceable()
      .then((irreplaceable) => housekeeping.collectImages(budgetBytes, { irreplaceable }))
      .then(
        ({ removed, failed }) =>
          removed.length + failed.length > 0 && log.info({ removed, failed }, "Images were collected"),
        (error: unknown) => log.error({ err: error }, "Images could not be collected"),
      );
    await sleep(HOUR_MS, undefined, { signal, ref: false }).catch(() => {});
  }
}
