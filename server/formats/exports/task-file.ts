/** A file of an export that is a folder. */
export interface TaskFile {
  path: string;
  text: string;
  executable: boolean;
}

export const plainFile = (path: string, text: string): TaskFile => ({ path, text, executable: false });
export const scriptFile = (path: string, text: string): TaskFile => ({ path, text, executable: true });
