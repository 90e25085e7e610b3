import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS, words } from "../../../engine/base";
import { runProcess } from "../../../engine/host";
import type { Shell, Variables } from "../../../engine/ports";
import { variablesNamedBy } from "../../rules";
import { type AgentTask, deskIn, LEFT, type Place } from "./desk";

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

function chosenFrom(env: Variables, isChosen: (name: string) => boolean): [string, string][] {
  return Object.entries(env).flatMap(([name, value]) => (value !== undefined && isChosen(name) ? [[name, value]] : []));
}

function execScript(shell: Shell): string {
  const settings = chosenFrom(shell.env, (name) => FOR_THE_ENGINE.some((names) => names.test(name)));
  const command = ["env", ...settings.map((setting) => setting.join("=")), ...shell.command(COMMAND_SECONDS)];
  return `#!/bin/sh\nexec ${words(command)} "$1"\n`;
}

/** The agent is a program on this machine. Only the commands that it sends through AGENT_EXEC are confined. */
export function outside(folder: string, assignment: AgentTask, shell: Shell): Place {
  const { definition } = assignment;
  return {
    async run(relay, options) {
      const { files, variables } = deskIn(folder, assignment, relay);
      for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text, { mode: 0o600 });
      await writeFile(join(folder, "exec"), execScript(shell), { mode: 0o700 });
      const named = variablesNamedBy(definition).filter((name) => !NOT_FOR_AN_AGENT.test(name));
      const unproxied = ["127.0.0.1", shell.env.no_proxy ?? shell.env.NO_PROXY].filter(Boolean).join();
      const inherited = chosenFrom(shell.env, (name) => FOR_ANY_PROGRAM.test(name) || named.includes(name));
      // A command that is given the worker's own access to Anthropic must not send that key to the relay.
      const hasOwn = inherited.some(([name]) => /^ANTHROPIC_(BASE_URL|API_KEY)$/.test(name));
      const env = {
        ...variables,
        ...(hasOwn && { ANTHROPIC_BASE_URL: undefined, ANTHROPIC_API_KEY: undefined }),
        ...Object.fromEntries(inherited),
        NO_PROXY: unproxied,
        no_proxy: unproxied,
        AGENT_EXEC: join(folder, "exec"),
        AGENT_EXEC_SECONDS: String(COMMAND_SECONDS),
      };
      return runProcess("sh", ["-c", definition.command], { ...options, env, cwd: folder, input: "" });
    },

    async read(file) {
      const path = join(folder, LEFT[file]);
      const stats = await stat(path).catch(() => null);
      return stats?.isFile() && stats.size <= LIMITS[`${file}Bytes`] ? readFile(path, "utf8") : null;
    },
  };
}
