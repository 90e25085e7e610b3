import type { Context } from "../platform";
import type { EventArchive } from "./ports/event-archive";
import type { GitHub } from "./ports/github";
import type { ImportFiles } from "./ports/import-files";
import type { ReleaseRow } from "./rules/release-import";
import type { ImportView } from "./views/discovery";
import type { CandidateView } from "./views/triage";

declare module "../platform" {
  interface Ports {
    github: GitHub;
    archive: EventArchive;
    importFiles: ImportFiles;
  }

  interface Later {
    reproduceCandidate(context: Context, id: string): CandidateView;
    getCandidate(context: Context, id: string): CandidateView;
    importRelease(context: Context, name: string, rows: readonly ReleaseRow[], result: ImportView): void;
  }
}
