import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Header, list } from "tar";
import { CouldNotRun, LIMITS } from "../base";
import { complaintIn, type ProcessOptions, type ProcessResult } from "../host";
import type { Execution, RunRequest, Task } from "../ports";

/** How long a sandbox may take to start a script, and again to report and clear up after it. */
export const SANDBOX_SECONDS = 300;

const MARKS = { started: "<started>", ended: "<ended>", reported: "<reported>" };

/**
 * Runs the request's script from the workspace. All it prints goes to standard error, which leaves standard
 * output for marks of its progress and an archive of its results, so a container needs no folder shared with the machine.
 */
export function runAndReport({ shell = "sh", afterwards = ":" } = {}): string {
  const run = `printf '${MARKS.started}'; ${shell} ../io/run.sh </dev/null >&2; printf '${MARKS.ended}'`;
  // tar complains of a file that the script made unreadable, and its archive is whole all the same.
  const report = `tar -c -f - -C ../io/out .; [ $? -lt 126 ] && printf '${MARKS.reported}'`;
  return `mkdir ../io/out && { ${run}; ${afterwards}; ${report}; }`;
}

const inputsOf = ({ files, script }: RunRequest): [string, string][] => Object.entries({ ...files, "run.sh": script });

export async function writeInputs(folder: string, request: RunRequest): Promise<void> {
  await mkdir(folder, { recursive: true });
  await Promise.all(inputsOf(request).map(([name, content]) => writeFile(join(folder, name), content)));
}

const BLOCK = 512;

/** The same files as a tar archive, which never touches the disk. */
export function archiveInputs(request: RunRequest): Buffer {
  const entries = inputsOf(request).flatMap(([path, text]) => {
    const content = Buffer.from(text);
    const header = Buffer.alloc(BLOCK);
    new Header({ path, type: "File", mode: 0o644, size: content.length, mtime: new Date() }).encode(header, 0);
    return [header, content, Buffer.alloc(-content.length & (BLOCK - 1))];
  });
  return Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]);
}

function readOutputs(archive: Buffer): Execution["outputs"] {
  const outputs: Execution["outputs"] = {};
  const parser = list({
    sync: true,
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
      entry.on("end", () => {
        if (entry.type === "File") outputs[basename(entry.path)] = Buffer.concat(chunks).toString("utf8");
      });
    },
  });
  // An archive that was cut short gives the files that arrived whole.
  parser.on("error", () => {});
  parser.end(archive);
  return outputs;
}

/**
 * Follows a process that does `runAndReport`. The request's time limit is the script's alone. A sandbox that is slow,
 * or that ends before it has reported, says nothing about the script.
 */
export async function followRun(
  { timeoutSeconds }: RunRequest,
  task: Task,
  start: (options: Omit<ProcessOptions, "env">) => Promise<ProcessResult>,
): Promise<Execution> {
  const bothMarks = MARKS.started + MARKS.ended;
  let head = "";
  const { exitCode, stopped, log, stdout } = await start({
    signal: task.signal,
    timeoutSeconds: SANDBOX_SECONDS,
    captureBytes: LIMITS.runReportBytes,
    onLog: task.log,
    onCapture(chunk, limitTo) {
      if (head.length === bothMarks.length) return;
      const isFirst = head === "";
      head += chunk.toString("latin1", 0, bothMarks.length - head.length);
      if (head === bothMarks) limitTo(SANDBOX_SECONDS);
      else if (isFirst) limitTo(timeoutSeconds);
    },
  });

  if (stopped === "timed_out" && (head === "" || head === bothMarks)) {
    const verb = head === "" ? "start" : "finish";
    throw new CouldNotRun("engine_down", `The sandbox took more than ${SANDBOX_SECONDS} s to ${verb} the run.`);
  }
  const outputs = readOutputs(stdout.subarray(bothMarks.length));
  if (stopped) return { ending: stopped, log, outputs };
  if (exitCode === 0 && stdout.subarray(-MARKS.reported.length).toString() === MARKS.reported) {
    return { ending: "finished", log, outputs };
  }
  const how = exitCode === null ? "was killed" : `ended with status ${exitCode}`;
  throw new CouldNotRun("engine_down", `The sandbox ${how} before the run was over: ${complaintIn(log)}`);
}
