import { minorsOf } from "../compiled";
import type { GoModule } from "./module";

// The first whose `go test -json` tells results from printed text. It has a bookworm image.
const OLDEST = 20;

/** Go 1.20 came out in February 2023, and another has every August and February since. */
function releasedBy(asOf: string): number {
  const date = new Date(asOf);
  return OLDEST + Math.floor(((date.getUTCFullYear() - 2023) * 12 + date.getUTCMonth() - 2) / 6);
}

/** The `toolchain` line, else the newest in CI, else the `go` line, else the day's. Never below a `go` line. */
export function goVersion(modules: readonly GoModule[], inWorkflows: readonly string[], asOf: string): string {
  const current = releasedBy(asOf);
  const required = minorsOf(modules.map(({ go }) => go));
  const tested = minorsOf(inWorkflows.map((version) => (version === "stable" ? `1.${current}` : version)));
  const asked = [minorsOf(modules.map(({ toolchain }) => toolchain)), tested, required].find(({ length }) => length);
  // A project may adopt a version in the month of its release, but not one that doesn't exist.
  return `1.${Math.max(OLDEST, Math.min(current + 1, Math.max(...(asked ?? [current]), ...required)))}`;
}
