export const LOCKED = "Another process is writing to the database, and has not let go of it.";

/** Whether a write failed because another process holds the database's one write lock. */
export function isLocked(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return String((error as NodeJS.ErrnoException).code).startsWith("SQLITE_BUSY") || isLocked(error.cause);
}

/** For a write that is made again later, or that time makes needless. */
export function unlessLocked(write: () => unknown): void {
  try {
    write();
  } catch (error) {
    if (!isLocked(error)) throw error;
  }
}
