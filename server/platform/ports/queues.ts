import type { Assignment, Result } from "../rules/workers/protocol";

/** Only a way to pass messages, which may lose or repeat one. The job table says who holds what. */
interface Link {
  isUp(): boolean;
  close(): Promise<void>;
}

/** The server's end. */
export interface Dispatcher extends Link {
  send(workerId: string, assignment: Assignment): Promise<void>;
  onResult(receive: (result: Result) => void): void;
  /** Deletes the queue of a worker that is gone. */
  forget(workerId: string): Promise<void>;
}

/** A worker's end. It is up only on the Redis and the database that the server uses. */
export interface Mailbox extends Link {
  onAssignment(receive: (assignment: Assignment) => void): void;
  answer(result: Result): Promise<void>;
}
