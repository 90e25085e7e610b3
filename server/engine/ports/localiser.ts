import type { TouchedFile } from "../checks/localisation/touched";
import type { ProjectFiles } from "../patch/fit";
import type { CodeOutline } from "../probe/outline";
import type { Task } from "./task";

export interface Localiser {
  /** Null for a text in another language, or one that is too much to parse. */
  outline(path: string, text: string, task: Task): Promise<CodeOutline | null>;
  /** Those of these files and folders that a version's archive holds. */
  read(archive: Blob, paths: ReadonlySet<string>): Promise<ProjectFiles>;
  /** For each patch, the files and functions that it touches in a version's archive. None of the code runs. */
  touchedBy(archive: Blob, patches: readonly string[], task: Task): Promise<TouchedFile[][]>;
}
