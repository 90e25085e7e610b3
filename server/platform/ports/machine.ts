export interface Answer {
  ok: boolean;
  said: string;
}

/** The programs of the machine that Bugsmith runs on, for `doctor`. */
export interface Machine {
  /** Runs a short command, and gives its first line or its complaint. */
  ask(command: readonly string[]): Promise<Answer>;
}

/** Tries this machine's links to the others once, for `doctor`. */
export interface FleetProbe {
  redis(): Promise<Answer>;
  server(url: string): Promise<Answer>;
}
