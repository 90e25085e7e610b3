import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../../engine/base";
import { runProcess } from "../../../engine/host";
import { KITS, type Shell } from "../../../engine/ports";
import { builtInOf } from "../../rules";
import { openBridge } from "./bridge";
import { type AgentTask, deskIn, LEFT, type Place } from "./desk";

/** Not in /tmp, where Codex won't keep its home, and which a model may clear. */
const DESK = "/var/tmp/bugsmith-agent";
const READ_SECONDS = 120;

/** For agents that take one prompt, and have none of their own for a bug report. */
const taskOf = (statement: string): string =>
  `Fix the bug that this report describes, in the project in the current folder.

<report>
${statement.trim()}
</report>

The project is installed, and there is no network. Change its source, and leave the changes in the folder. Nobody can answer a question, so go on until you have finished.
`;

/** Unlike `word`, it takes text of several lines. */
const quoted = (text: string): string => `'${text.replaceAll("\0", "").replaceAll("'", `'\\''`)}'`;

function driversIn(packageRoot: string): Record<string, string> {
  const folder = join(packageRoot, "server/lab/agents/harness/drivers");
  const names = readdirSync(folder).filter((name) => name.endsWith(".py"));
  return Object.fromEntries(names.map((name) => [`drivers/${name}`, readFileSync(join(folder, name), "utf8")]));
}

/** The agent runs in the instance's container, whose only way out is the bridge to the relay. */
export function inside(packageRoot: string, assignment: AgentTask, shell: Shell): Place {
  const { definition, statement } = assignment;
  const { env } = shell;
  return {
    async run(relay, options) {
      const bridge = await openBridge(shell, relay.port, options.signal ?? new AbortController().signal);
      try {
        const desk = deskIn(DESK, assignment, { ...relay, port: bridge.port });
        const script = builtInOf(definition)?.script(definition.flags) ?? definition.command;
        const files = { ...desk.files, ...driversIn(packageRoot), "task.md": taskOf(statement), "start.sh": script };
        const more = { AGENT_DESK: DESK, AGENT_TASK: `${DESK}/task.md`, AGENT_BIN: `${KITS}/agent/bin` };
        const input = [
          `mkdir -p ${DESK}/drivers || exit 126`,
          ...Object.entries(files).map(([name, text]) => `printf %s ${quoted(text)} >${DESK}/${name}`),
          ...Object.entries({ ...desk.variables, ...more }).map(
            ([name, value = ""]) => `export ${name}=${quoted(value)}`,
          ),
          `exec sh ${DESK}/start.sh </dev/null\n`,
        ].join("\n");
        const [program = "", ...args] = shell.attached();
        return await runProcess(program, [...args, "exec sh -s"], { ...options, env, input });
      } finally {
        bridge.close();
        // Ending the engine's client leaves the agent running, and it must change nothing once its time is up.
        await shell.endProcesses();
      }
    },

    async read(file) {
      const [program = "", ...args] = shell.command(READ_SECONDS);
      const path = `${DESK}/${LEFT[file]}`;
      const options = { env, captureBytes: LIMITS[`${file}Bytes`], timeoutSeconds: 2 * READ_SECONDS };
      const { exitCode, stopped, stdout } = await runProcess(
        program,
        [...args, `[ -f ${path} ] && cat ${path}`],
        options,
      );
      return exitCode === 0 && !stopped ? stdout.toString("utf8") : null;
    },
  };
}
