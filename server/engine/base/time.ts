export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/**
 * Milliseconds on a clock that nobody can set, which every process of a machine shares. It begins again when the
 * machine does, so a stored reading is compared by `liesAhead`, or in SQL by server/platform/context.ts.
 */
export const steadyNow = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/** Another process may store a reading after this one has read the clock. */
export const STEADY_SLACK_MS = 60_000;

/** A deadline that is further off than any is ever set is from before a restart. */
export const liesAhead = (deadline: number, longestMs: number, now: number): boolean =>
  deadline > now && deadline <= now + longestMs + STEADY_SLACK_MS;

export const wallTimeOf = (steady: number): number => Date.now() + steady - steadyNow();

/** Stops waiting when the signal is aborted. The work itself goes on. */
export function untilAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", giveUp));
  });
}

/** A signal that is also aborted after so long. */
export function withDeadline(signal: AbortSignal, seconds: number): AbortSignal {
  // Not AbortSignal.timeout: inside `any`, Node 20 may collect it before it fires.
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(new Error("It took too long.")), seconds * 1000).unref();
  return AbortSignal.any([signal, deadline.signal]);
}
