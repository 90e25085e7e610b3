/** The programs of the machine that Bugsmith runs on, for `doctor`. */
export interface Machine {
  /** Runs a short command, and gives its first line or its complaint. */
  ask(command: readonly string[]): Promise<{ ok: boolean; said: string }>;
}
