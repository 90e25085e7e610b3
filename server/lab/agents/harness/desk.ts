import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS, words } from "../../../engine/base";
import type { Shell, Task, Variables } from "../../../engine/ports";
import { type Definition, type Ended, guidanceOf, type Limits, type Meter, variablesNamedBy } from "../../rules";

export interface AgentTask {
  definition: Definition & { model: string };
  statement: string;
  limits: Limits;
}

export interface Worked extends Ended, Meter {
  /** The one that it handed in itself, if any. */
  patch: string | null;
  /** Its own, or else its last conversation with the model. */
  trajectory: unknown;
  log: string;
}

export interface Agents {
  /** Throws `CouldNotRun` where the fault is not the agent's: it isn't installed, or the model doesn't answer. */
  run(assignment: AgentTask, shell: Shell, task: Task): Promise<Worked>;
}

const COMMAND_SECONDS = 120;
const NOT_FOR_AN_AGENT = /^(BUGSMITH_|GITHUB_TOKEN$|OPENAI_|AGENT_)/;
/** These say who and where a program is, and where its libraries are. None holds a secret. */
const FOR_ANY_PROGRAM =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_[A-Z]+|LD_LIBRARY_PATH|PYTHON(PATH|HOME|USERBASE)|VIRTUAL_ENV)$/;
/** These lead the engine's client to its engine and its storage. */
const FOR_THE_ENGINE = [
  /^DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS|TLS_VERIFY|API_VERSION)$/,
  /^(CONTAINER_(HOST|CONNECTION|SSHKEY)|(CONTAINERS|PODMAN)_\w*CONF(_OVERRIDE)?|STORAGE_(DRIVER|OPTS))$/,
  /^(XDG_\w+_(DIR|HOME)|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK)$/,
];

const FILES = { patch: "patch.diff", trajectory: "trajectory.json" };

function chosenFrom(env: Variables, isChosen: (name: string) => boolean): [string, string][] {
  return Object.entries(env).flatMap(([name, value]) => (value !== undefined && isChosen(name) ? [[name, value]] : []));
}

function execScript(shell: Shell): string {
  const settings = chosenFrom(shell.env, (name) => FOR_THE_ENGINE.some((names) => names.test(name)));
  const command = ["env", ...settings.map((setting) => setting.join("=")), ...shell.command(COMMAND_SECONDS)];
  return `#!/bin/sh\nexec ${words(command)} "$1"\n`;
}

/** Lays out in a folder all that an agent is given, and gives the variables that lead it there. */
export async function layDesk(folder: string, { definition, statement }: AgentTask, shell: Shell): Promise<Variables> {
  async function put(name: string, content: string, mode = 0o600): Promise<string> {
    await writeFile(join(folder, name), content, { mode });
    return join(folder, name);
  }
  const guidance = guidanceOf(definition);
  const named = variablesNamedBy(definition).filter((name) => !NOT_FOR_AN_AGENT.test(name));
  const inherited = chosenFrom(shell.env, (name) => FOR_ANY_PROGRAM.test(name) || named.includes(name));
  const unproxied = ["127.0.0.1", shell.env.no_proxy ?? shell.env.NO_PROXY].filter(Boolean).join();
  return {
    ...Object.fromEntries(inherited),
    NO_PROXY: unproxied,
    no_proxy: unproxied,
    PYTHONUNBUFFERED: "1",
    AGENT_STATEMENT: await put("statement.md", statement),
    AGENT_EXEC: await put("exec", execScript(shell), 0o700),
    AGENT_EXEC_SECONDS: String(COMMAND_SECONDS),
    AGENT_MODEL: definition.model,
    AGENT_FLAGS: JSON.stringify(definition.flags),
    ...(guidance && { AGENT_SKILL: await put("SKILL.md", guidance) }),
    AGENT_PATCH: join(folder, FILES.patch),
    AGENT_TRAJECTORY: join(folder, FILES.trajectory),
  };
}

/** Null if the agent didn't write it, or it is too large. */
export async function readLeft(folder: string, file: keyof typeof FILES): Promise<string | null> {
  const path = join(folder, FILES[file]);
  const stats = await stat(path).catch(() => null);
  return stats?.isFile() && stats.size <= LIMITS[`${file}Bytes`] ? readFile(path, "utf8") : null;
}
