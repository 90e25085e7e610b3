import { orElse, visible } from "../engine/base";
import type { Config } from "./config";

/** An error goes under `err`, which keeps only its type, message and stack. */
export type LogFields = Record<string, unknown>;

/** The operator's log. A message is a fixed phrase, and whatever varies is a field. */
export interface Logger {
  debug(fields: LogFields, message: string): void;
  info(fields: LogFields, message: string): void;
  warn(fields: LogFields, message: string): void;
  error(fields: LogFields, message: string): void;
}

/** For commands, which speak to their user in other ways. */
export const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };

interface Output {
  isTTY?: boolean;
  write(text: string): unknown;
  on(event: "error", listener: () => void): unknown;
}

/** Hiding anything shorter would garble ordinary words. */
const SHORTEST_SECRET = 8;

/** Other properties are left out, since libraries keep requests and their bodies there. */
const describeError = (error: unknown): object =>
  error instanceof Error
    ? { type: error.constructor.name, message: error.message, stack: error.stack }
    : { message: String(error) };

function forTerminal(line: string): string {
  const { time, level, msg, pid: _pid, err, ...fields } = JSON.parse(line);
  const pairs = Object.entries(fields).map(
    ([name, value]) => `${name}=${typeof value === "string" && /^\S+$/.test(value) ? value : JSON.stringify(value)}`,
  );
  const head = [new Date(time).toTimeString().slice(0, 8), level.toUpperCase().padEnd(5), msg, ...pairs].join(" ");
  // Paths and messages are untrusted, and must not drive the terminal.
  return `${visible((err ? `${head}\n${err.stack ?? err.message}` : head).replace(/[^\P{Cc}\n]/gu, ""))}\n`;
}

/** Writes JSON lines, or plain ones to a terminal. It needs no data folder. */
export async function createLogger(
  { logLevel, secrets, connections }: Pick<Config, "logLevel" | "secrets" | "connections">,
  output: Output = process.stderr,
): Promise<Logger> {
  // Loaded here, so that no other command pays for it.
  const { default: pino } = await import("pino");
  const hidden = (): string[] =>
    [...secrets, ...orElse(() => connections.storedSecrets(), [])]
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .map((text) => JSON.stringify(text).slice(1, -1));
  // A log whose reader has left, or whose disk is full, must not end the process.
  output.on("error", () => {});
  const logger: Logger = pino<never>(
    {
      level: logLevel,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError },
    },
    {
      write(line) {
        const safe = hidden().reduce((text, secret) => text.replaceAll(secret, "(hidden)"), line);
        output.write(output.isTTY ? forTerminal(safe) : safe);
      },
    },
  );
  return logger;
}
