import type { SubmittedFiles } from "./ports/submitted-files";

declare module "../platform" {
  interface Ports {
    submittedFiles: SubmittedFiles;
  }
}
