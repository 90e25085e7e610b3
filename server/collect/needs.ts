import type { Context } from "../platform";
import type { GitHub } from "./github/github";
import type { ReleaseRow } from "./rules/release-rows";
import type { ImportView } from "./views/discovery";
import type { CandidateView } from "./views/triage";

declare module "../platform" {
  interface Ports {
    github: GitHub;
  }

  interface Later {
    reproduceCandidate(context: Context, id: string): CandidateView;
    getCandidate(context: Context, id: string): CandidateView;
    catchUpOnIssue(context: Context, id: string): void;
    importRelease(context: Context, name: string, rows: readonly ReleaseRow[], result: ImportView): void;
  }
}
