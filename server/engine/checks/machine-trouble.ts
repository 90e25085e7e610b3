import type { SandboxKind } from "../task/test-results";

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
