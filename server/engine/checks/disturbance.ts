import type { SandboxKind, TestFailure, TestReport } from "../task/test-results";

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

export const DISK_FULL = /no space left on device|\bENOSPC\b|disk quota exceeded/i;

// A server need not send a status's words, so the number alone has to do, as each installer prints it.
const BEFORE_A_STATUS = [
  String.raw`\bE|ERR_PNPM_FETCH_|Request failed \\?"|response ?Code: `,
  String.raw`HTTP error |HTTP status \w+ error \(|authentication credentials \(|too many |URL returned error: `,
  String.raw`\bstatus(?: code)?: |HTTP response from .{1,500}, got |reading https?://\S{1,500}: `,
];
const answering = (status: string): RegExp =>
  new RegExp(`(?:${BEFORE_A_STATUS.join("|")})(?:${status})\\b|\\b(?:${status}) (?:Server|Client) Error`, "i");
const OVERLOADED = answering("408|429|5\\d\\d");
const TURNED_AWAY = answering("40[1378]|429|5\\d\\d");

/** Whether a registry gave an answer that may be another the next time. */
export const showsOutage = (log: string): boolean => OVERLOADED.test(log.slice(-20_000));

const TROUBLES: [pattern: RegExp, what: string][] = [
  [DISK_FULL, "the disk is full"],
  [/cannot allocate memory|\bENOMEM\b|exit (status|code):? 137\b/i, "it ran out of memory"],
  [
    /certificate[ _]verify[ _]failed|self[- _]signed[ _]cert|unable[ _]to[ _](get|verify)[ _][\w ]{0,20}(cert|signature)|UnknownIssuer|PKIX path|x509: /i,
    "a certificate was not trusted",
  ],
  [
    /too many requests|proxy authentication required|bad gateway|service unavailable|gateway time-?out|internal server error/i,
    "a registry or proxy turned it away",
  ],
  [TURNED_AWAY, "a registry or proxy turned it away"],
  [
    /socket hang up|ERR_SOCKET_TIMEOUT|(read|operation) timed out|i\/o timeout|handshake timeout/i,
    "the network stalled",
  ],
];

/** What a failed build's log shows to be wrong with this machine or its network, rather than with what was built. */
export function machineTrouble(log: string, sandbox: SandboxKind): string | null {
  const end = log.slice(-20_000);
  if (sandbox === "local" && /^sh: .{1,200}: (command )?not found$/m.test(end)) return "this machine lacks a tool";
  return TROUBLES.find(([pattern]) => pattern.test(end))?.[1] ?? null;
}
