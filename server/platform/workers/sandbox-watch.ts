import { DEFAULT_TOOLCHAINS } from "../../engine/languages";
import type { SandboxStatus } from "../../engine/task";
import type { Ports } from "../ports";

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
