import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Command as BareCommand, InvalidArgumentError, Option } from "commander";
import { CouldNotRun, decodeUtf8, megabytes, messageOf, Refusal, visible } from "../../engine/base";
import { readUpTo } from "../../engine/host";
import { type Config, loadConfig } from "../config";
import type { Context, Ports } from "../context";
import { FILES, noDatabaseIn, splitSchema } from "../rules";

export const EXIT = { done: 0, couldNotRun: 1, badInput: 2 } as const;

/** Titles, test names and logs are untrusted, and must not drive the terminal. */
export function inert(text: string): string {
  return visible(stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, ""));
}

/** Progress and remarks go to standard error, which keeps standard output to the result alone. */
export function remark(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** The command goes on, so that it can still print what it has. */
export function fail(message: string, status: number = EXIT.couldNotRun): void {
  process.exitCode = status;
  remark(`error: ${message}`);
}

export const hasDatabase = ({ dataDir }: Config): boolean => existsSync(join(dataDir, FILES.database));

const isEmptyFolder = (path: string): boolean =>
  existsSync(path) && statSync(path).isDirectory() && readdirSync(path).length === 0;

/** How the program makes its contexts and ports. */
interface Wiring {
  packageRoot: string;
  openContext(config: Config): Context;
  emptyContext(config: Config): Context;
  createPorts(config: Config): Ports;
}

/** One command's view of the program: its settings, its data, and its way of printing a result. */
export interface Session {
  config: Config;
  context: Context;
  ports: Ports;
  workerId: string;
  print: Command["print"];
}

/**
 * What a command does where there is no database. One that begins work makes it, and one that has an answer before
 * there is any data sees an empty one. The rest refuse a mistyped folder, and in an empty one take no change.
 */
type IfMissing = "create" | "empty" | "refuse";

function contextOf({ openContext, emptyContext }: Wiring, config: Config, ifMissing: IfMissing): Context {
  try {
    if (ifMissing === "create" || hasDatabase(config)) return openContext(config);
    const context = emptyContext(config);
    if (ifMissing === "refuse" && !isEmptyFolder(config.dataDir)) throw noDatabaseIn(config.dataDir);
    return context;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Error(`The data folder ${config.dataDir} can't be opened: ${messageOf(error)}`, { cause: error });
  }
}

/** It and its subcommands obey --data and --json. */
export class Command extends BareCommand {
  constructor(
    private readonly wiring: Wiring,
    name?: string,
  ) {
    super(name);
  }

  override createCommand(name?: string): Command {
    return new Command(this.wiring, name);
  }

  /** This opens no database. */
  config(): Config {
    return loadConfig({ packageRoot: this.wiring.packageRoot, data: this.optsWithGlobals().data });
  }

  open(ifMissing: IfMissing = "refuse"): Session {
    const config = this.config();
    const workerId = randomUUID();
    const context = { ...contextOf(this.wiring, config, ifMissing), reserveFor: workerId };
    return { config, context, ports: this.wiring.createPorts(config), workerId, print: this.print };
  }

  /** As `action`, with a session before the arguments. */
  run<Args extends unknown[]>(
    work: (session: Session, ...args: Args) => void | Promise<void>,
    ifMissing?: IfMissing,
  ): this {
    return this.action((...args) => work(this.open(ifMissing), ...(args as Args)));
  }

  readonly print = <Result>(result: Result, forPeople: (result: Result) => string): void => {
    process.stdout.write(
      `${this.optsWithGlobals().json ? JSON.stringify(result, null, 2) : inert(forPeople(result))}\n`,
    );
  };
}

let stopping: AbortController | undefined;

/** Aborted by Ctrl-C or a polite kill. There is one, so a later step of a command sees an earlier stop. */
export function stopSignal(): AbortSignal {
  if (!stopping) {
    stopping = new AbortController();
    const stop = (): void => stopping?.abort(new CouldNotRun("interrupted", "Stopped."));
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, stop);
  }
  return stopping.signal;
}

/** Left-aligned columns under a header. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = header.map((title, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), title.length),
  );
  const line = (row: readonly string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  return [header, ...rows].map(line).join("\n");
}

export const splitOption = (): Option =>
  new Option("--split <split>", "default: the whole release").choices(splitSchema.options);

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** For a path that may be left out, where a script's unset variable would otherwise pass for that. */
export function notEmpty(text: string): string {
  if (text === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Reads a file or pipe that the user named, and no more of it than the limit. */
export async function readUserFile(path: string, limit: number): Promise<Buffer> {
  const bytes = await readUpTo(createReadStream(path, { end: limit }), limit).catch((error: NodeJS.ErrnoException) => {
    const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[error.code ?? ""] ?? messageOf(error);
    throw new Refusal("bad_input", `${path} can't be read: ${cause}.`);
  });
  if (!bytes) throw new Refusal("bad_input", `${path} is over the limit of ${megabytes(limit)}.`);
  return bytes;
}

export async function readUserText(path: string, limit: number): Promise<string> {
  return decodeUtf8(await readUserFile(path, limit), path);
}
