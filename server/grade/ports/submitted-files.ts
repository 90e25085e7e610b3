import type { SubmittedFile } from "../rules/submitted-files";

/** A file stands for itself, and a folder or archive for those in it that may be part of a submission. */
export interface SubmittedFiles {
  read(paths: readonly string[]): Promise<SubmittedFile[]>;
  readUploads(files: readonly File[]): Promise<SubmittedFile[]>;
}
