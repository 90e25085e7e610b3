/** The live log of each job: written by a worker, followed by any other process. */
export interface JobLogs {
  append(jobId: number, text: string): void;
  /** Whole lines from a byte offset, and the offset to ask for next. */
  read(jobId: number, offset: number): { text: string; next: number };
}
