import type { Task } from "./task";

export interface ArchiveHour {
  events: number;
  /** Lines that were not events. */
  unreadable: number;
  /** Where an issue was closed or a pull request merged, by an event that holds one of the keywords. */
  repositories: string[];
}

/** GH Archive: every public GitHub event, in one .json.gz an hour. */
export interface EventArchive {
  /** Streams an hour from a URL or a path. Null where there is no such file. With no keywords, every event counts. */
  readHour(location: string, keywords: readonly string[], task: Pick<Task, "signal">): Promise<ArchiveHour | null>;
}
