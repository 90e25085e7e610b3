import { Paused } from "./errors";

const CODES = new Set<unknown>(["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"]);

/** The system's own words, as tools pass them on. A bare ENOSPC may also mean too many watched files. */
export const SAYS_DISK_FULL = /no space left on device|disk quota exceeded/i;

export const FULL_DISK_ADVICE = "Make room, and try again.";

/** Whether a write of this process failed for want of room. */
export function isDiskFull(error: unknown): boolean {
  if (error instanceof Paused) return error.why === "disk_full";
  return error instanceof Error && (CODES.has((error as NodeJS.ErrnoException).code) || isDiskFull(error.cause));
}

export const LONGEST_WAIT_FOR_ROOM_MS = 300_000;

const waitingForRoom = (what: string, waitMs: number): Paused =>
  new Paused("disk_full", `${what} It goes on by itself when there is room.`, waitMs);

/** Looking again costs nothing, so the wait is short. */
export const diskIsFull = (): Paused => waitingForRoom("The disk is full.", 3000);

/** The disk may be the engine's, or too small only for this job. Only another run can tell, so the wait is long. */
export const ranOutOfRoom = (complaint: string): Paused =>
  waitingForRoom(`It could not run, as the disk is full: ${complaint.replace(/\.?$/, ".")}`, LONGEST_WAIT_FOR_ROOM_MS);
