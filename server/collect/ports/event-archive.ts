import type { AddressRule, Task } from "../../engine/ports";

export interface ArchiveHour {
  events: number;
  /** The events in which an issue was closed or a pull request merged. */
  closings: number;
  /** Lines that were not events. */
  unreadable: number;
  /** Those with a closing that holds one of the keywords, or with any event and a name that holds one. */
  repositories: string[];
}

/** GH Archive: every public GitHub event, in one .json.gz an hour. */
export interface EventArchive {
  /** Streams an hour from a URL or a path. Null where there is no such file. With no keywords, every closing counts. */
  readHour(
    location: string,
    keywords: readonly string[],
    task: Pick<Task, "signal">,
    rule?: AddressRule | null,
  ): Promise<ArchiveHour | null>;
}
