import { z } from "zod";

export type RefusalKind = "bad_input" | "not_found" | "conflict" | "signed_out" | "forbidden" | "too_many";

/** A request that Bugsmith won't carry out as asked. The message says what to change. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    message: string,
  ) {
    super(message);
  }
}

export function orElse<Result, Fallback>(work: () => Result, fallback: Fallback): Result | Fallback {
  try {
    return work();
  } catch {
    return fallback;
  }
}

export function orNotFound<Found>(found: Found | null | undefined, what: string): Found {
  if (!found) throw new Refusal("not_found", `There is no ${what}.`);
  return found;
}

/** Gives the refusal in place of throwing it. Any other error is still thrown. */
export function orRefusal<Result>(work: () => Result): Result | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export class Throttled extends Refusal {
  constructor(
    readonly seconds: number,
    message: string,
  ) {
    super("too_many", message);
  }
}

/** It would take the place of someone's work. The same request goes through once it asks to `replace` that. */
export class WouldReplace extends Refusal {
  constructor(readonly loss: string) {
    super("conflict", `${loss} To replace that, add --replace, or "replace": true in the API.`);
  }
}

export const causeSchema = z.enum([
  "bad_input",
  "network",
  "engine_down",
  "needs_opt_in",
  "missing_tool",
  "unsupported",
  "build_failed",
  "interrupted",
  "cancelled",
  "unexpected",
  "refused",
  "bad_reply",
  "model_down",
  "no_model",
  "job_cap",
  "day_cap",
  "rate_limit",
  "provider",
  "disk_full",
  "disturbed",
  "gold_fails",
]);
export type Cause = z.infer<typeof causeSchema>;

export const pauseCauseSchema = causeSchema.extract([
  "no_model",
  "job_cap",
  "day_cap",
  "rate_limit",
  "provider",
  "disk_full",
]);

/** Only another try can tell whether these have passed, so a person may also ask for one at once. */
export const TIMED_PAUSES: Cause[] = ["rate_limit", "provider"];

export const isTimedPause = ({ state, cause }: { state: string; cause: Cause | null }): boolean =>
  state === "paused" && TIMED_PAUSES.some((each) => each === cause);

/** Work that gave no answer. It says nothing about the bug or the patch. */
export class CouldNotRun extends Error {
  constructor(
    readonly why: Cause,
    message: string,
  ) {
    super(message);
  }
}

export const notPublic = (place: string): CouldNotRun =>
  new CouldNotRun("bad_input", `${place} is private or missing, and only an admin can name what needs a credential.`);

/** A build that met one of its limits, and so neither worked nor failed. */
export class BuildStopped extends CouldNotRun {
  constructor(limit: string) {
    super("build_failed", `The environment's build was stopped at its limit of ${limit}.`);
  }
}

/** Work that can't go on yet. Its job waits, with no attempt counted, and resumes by itself. */
export class Paused extends CouldNotRun {
  constructor(
    override readonly why: z.infer<typeof pauseCauseSchema>,
    message: string,
    /** A length and not a time, since it may be another machine's clock that waits. */
    readonly waitMs = 0,
  ) {
    super(why, message);
  }
}

/** Causes that may pass by themselves, and so are worth another attempt. */
export function isTransient(cause: Cause): boolean {
  return cause === "network" || cause === "engine_down" || cause === "disturbed" || cause === "unexpected";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeIssues(issues: readonly { path?: readonly unknown[]; message: string }[]): string {
  return issues.map(({ path, message }) => (path?.length ? `${path.join(".")}: ${message}` : message)).join("; ");
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw new Refusal("bad_input", describeIssues(parsed.error.issues));
  return parsed.data;
}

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
