import { tmpdir } from "node:os";
import { firstLine, messageOf } from "../../engine/base";
import { complaintIn, runProcess, withTemporaryFolder } from "../../engine/host";
import { DEFAULT_TOOLCHAINS } from "../../engine/languages";
import type { Variables } from "../../engine/ports";
import {
  allowsUnisolated,
  askRedis,
  askServer,
  authorise,
  type Config,
  type Context,
  type Ports,
} from "../../platform";
import type { DoctorView } from "../views/system";

type Check = DoctorView["checks"][number];

const TOOLS: readonly { name: string; command: string[]; required: boolean; fix: string }[] = [
  {
    name: "Node",
    command: ["node", "--version"],
    required: true,
    fix: "Install Node 20 or later, and put it on PATH.",
  },
  { name: "git", command: ["git", "--version"], required: true, fix: "Install git 2.32 or later." },
  { name: "tar", command: ["tar", "--version"], required: true, fix: "Install tar." },
  { name: "npm", command: ["npm", "--version"], required: true, fix: "Install npm, which comes with Node." },
  {
    name: "npm registry",
    command: ["npm", "view", "--prefer-online", "--fetch-retries=0", "--fetch-timeout=10000", "semver@7.0.0", "name"],
    required: false,
    fix: "The starter set needs it. Check the network, and npm's registry and proxy settings.",
  },
  {
    name: "Python",
    command: ["python3", "-c", "import ensurepip, platform; print(platform.python_version())"],
    required: false,
    fix: "Only Python bugs with no container need it. Install python3 and python3-venv.",
  },
];

/** Neither is called here: the one may cost money, and the other is not to be reached unasked. */
function serviceChecks({ connections }: Config): Check[] {
  const models = connections
    .models()
    .map(({ name }) => name)
    .join(", ");
  const hasToken = connections.githubToken() !== null;
  return [
    {
      name: "Model",
      ok: models !== "",
      required: false,
      detail: models ? `Configured: ${models}. The Settings page tests the connection.` : "None is configured.",
      fix: models
        ? null
        : "The judges wait for one. Connect it on the Settings page, or set BUGSMITH_LLM_BASE_URL and BUGSMITH_LLM_MODEL.",
    },
    {
      name: "GitHub token",
      ok: hasToken,
      required: false,
      detail: hasToken ? "It is set." : "It is not set.",
      fix: hasToken
        ? null
        : "Discovery gets 60 requests an hour without one, and 5,000 with. Connect it on the Settings page, or set GITHUB_TOKEN.",
    },
  ];
}

/** Runs a short command, and gives its first line or its complaint. */
function ask([file = "", ...args]: readonly string[], env: Variables): Promise<{ ok: boolean; said: string }> {
  // With an empty cache, npm can't answer from memory for a registry that is down.
  return withTemporaryFolder(async (cache) => {
    try {
      const options = { env: { ...env, npm_config_cache: cache }, cwd: tmpdir(), timeoutSeconds: 30 };
      const { exitCode, log } = await runProcess(file, args, options);
      return exitCode === 0 ? { ok: true, said: firstLine(log) } : { ok: false, said: complaintIn(log) };
    } catch (error) {
      return { ok: false, said: messageOf(error) };
    }
  });
}

function fleetChecks(config: Config): Promise<Check>[] {
  const { redisUrl, serverUrl } = config;
  const check = (name: string, asking: Promise<string>, fix: string): Promise<Check> =>
    asking.then(
      (detail) => ({ name, ok: true, required: true, detail, fix: null }),
      (error: unknown) => ({ name, ok: false, required: true, detail: messageOf(error), fix }),
    );
  return [
    (redisUrl || serverUrl) &&
      check("Redis", askRedis(config), "Start it, and give the server and its workers the same BUGSMITH_REDIS_URL."),
    serverUrl &&
      check(
        "The server",
        askServer(config, serverUrl),
        "Start it, and check BUGSMITH_SERVER_URL and BUGSMITH_WORKER_TOKEN.",
      ),
  ].filter((each) => each instanceof Promise);
}

/** It needs no database, which a worker on another machine doesn't have. */
export async function diagnoseMachine(
  config: Config,
  { sandboxes }: Ports,
  hasOptIn: boolean,
  signal?: AbortSignal,
): Promise<DoctorView> {
  const tools = TOOLS.map(async ({ name, command, required, fix }): Promise<Check> => {
    const { ok, said } = await ask(command, config.hostEnv);
    return { name, ok, required, detail: ok && name === "npm registry" ? "It answers." : said, fix: ok ? null : fix };
  });

  // Looking pulls a base image, and the other languages' are large and seldom needed.
  const containers = [DEFAULT_TOOLCHAINS.node, DEFAULT_TOOLCHAINS.python].map(async (toolchain): Promise<Check> => {
    const { kind, ready, chosen_by_setting, detail } = await sandboxes.status(toolchain, signal);
    const ok = ready && (kind !== "local" || chosen_by_setting);
    const meanwhile = hasOptIn
      ? "everything runs unisolated, as the operator allowed"
      : "only the starter set runs, locally";
    const fix = `Start Docker or Podman, or name an image that it has in BUGSMITH_${toolchain.language.toUpperCase()}_IMAGE.`;
    return {
      name: `Sandbox for ${toolchain.language}`,
      ok,
      required: (chosen_by_setting || !ready) && toolchain.language === "node",
      detail,
      fix: ok ? null : ready ? `${fix} Until then ${meanwhile}.` : fix,
    };
  });

  const data: Check = { name: "Data folder", ok: true, required: true, detail: config.dataDir, fix: null };
  const checks = [
    data,
    ...(await Promise.all([...tools, ...containers, ...fleetChecks(config)])),
    ...serviceChecks(config),
  ];
  return { ok: checks.every((check) => check.ok || !check.required), checks };
}

export async function diagnose(context: Context, ports: Ports, signal?: AbortSignal): Promise<DoctorView> {
  authorise(context, "curator");
  return diagnoseMachine(context.config, ports, allowsUnisolated(context), signal);
}
