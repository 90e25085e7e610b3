import type { TestFailure, TestReport } from "../task/test-results";

/** What a shell reports of a process that SIGHUP, SIGINT, SIGKILL or SIGTERM ended. */
const KILLED_STATUSES = [129, 130, 137, 143];

// Each runner has its own words for a process of its own that died.
const RUNNER_LOST_A_PROCESS =
  /^(Killed|Terminated)$|\bsignal: (killed|terminated)$|\(signal: \d+, SIG(KILL|TERM)|Worker exited unexpectedly|was terminated by another process|forked VM terminated without|^\[gw\d+\] node down|^Error: The test process was ended by SIG(HUP|INT|KILL|TERM)/m;

// A test that starts a program compares its status with 0, which a signal makes 137, -9 or null.
const KILLED_IN_A_TEST =
  /\bSIG(KILL|TERM)\b|\bsignal: (killed|terminated)\b|(code|status)[:= ]+(137|143|-9|-15)\b|(\b137|\b143|-9|-15|\bnull) (!?==|to (be|equal)) \+?0\b/i;

const STARVED =
  /\btimed out\b|\btimeout (of \d|>|\(>)|Timeout(Error|Exception|Expired)\b|\bETIMEDOUT\b|deadline ?exceeded|\bE(AGAIN|NOMEM|NOSPC|MFILE)\b|resource temporarily unavailable|cannot allocate memory|no space left on device/i;

/** Node and Python note a child's death as they run. In Go, Rust and Java, only the code shows that there is a child. */
export const STARTS_UNWATCHED_CHILD =
  /\bexec\.Command(Context)?\(|\bCommand::\w+\(|\bProcessBuilder\(|Runtime\(\)\.exec\(/;

const LEAST_KILOBYTES = 8 * 1024;

/** Whether a disk in the output of `df -Pk` is as good as full. One that tells no size is not. */
export const isOutOfRoom = (disks: string): boolean =>
  [...disks.matchAll(/ [1-9]\d* +\d+ +(\d+) +\d+% /g)].some(([, free]) => Number(free) < LEAST_KILOBYTES);

/** Whether a process of the run died by a signal. The run can't tell who sent it. */
export function wasKilled(exitCode: number | null, { loadFailures }: TestReport, log: string): boolean {
  if (exitCode === null || KILLED_STATUSES.includes(exitCode)) return true;
  const texts = [log, ...Array.from(loadFailures.values(), ({ output }) => output)];
  return exitCode !== 0 && texts.some((text) => RUNNER_LOST_A_PROCESS.test(text));
}

/** Whether a busy machine, or a signal to a process that the test started, could explain this failure. */
export function mayBeTheMachines({ message }: TestFailure): boolean {
  return STARVED.test(message) || KILLED_IN_A_TEST.test(message);
}
