import { setTimeout as sleep } from "node:timers/promises";
import { HOUR_MS } from "../../engine/base";
import type { Housekeeping } from "../../engine/ports";
import type { Logger } from "../ports/logger";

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
