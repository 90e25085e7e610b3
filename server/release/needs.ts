import type { Context } from "../platform";
import type { Hub } from "./hub/upload";
import type { ControlResult } from "./releases/publication-state";
import type { ErratumSummary, TouchedScore } from "./views/health";

declare module "../platform" {
  interface Ports {
    hub: Hub;
  }

  interface Later {
    submitControls(context: Context, release: string): number[];
    adoptControls(context: Context, release: string, results: readonly ControlResult[]): number[];
    carryOverSubmissions(context: Context, release: string): number[];
    touchedScores(context: Context, erratum: ErratumSummary): TouchedScore[];
  }
}
