import { DEFAULT_TOOLCHAINS } from "../../engine/languages";
import type { Answer, Config, Context, FleetProbe, Ports } from "../../platform";
import { allowsUnisolated, authorise } from "../../platform";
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
function serviceChecks({ model, github }: Config): Check[] {
  return [
    {
      name: "Model",
      ok: model !== null,
      required: false,
      detail: model ? `${model.name} is configured. The Settings page tests the connection.` : "None is configured.",
      fix: model ? null : "The judges wait for one. Set BUGSMITH_LLM_BASE_URL and BUGSMITH_LLM_MODEL.",
    },
    {
      name: "GitHub token",
      ok: github.token !== null,
      required: false,
      detail: github.token ? "It is set." : "It is not set.",
      fix: github.token ? null : "Discovery gets 60 requests an hour without one, and 5,000 with. Set GITHUB_TOKEN.",
    },
  ];
}

function fleetChecks({ redisUrl, serverUrl }: Config, probe: FleetProbe): Promise<Check>[] {
  const check = async (name: string, asking: Promise<Answer>, fix: string): Promise<Check> => {
    const { ok, said } = await asking;
    return { name, ok, required: true, detail: said, fix: ok ? null : fix };
  };
  return [
    (redisUrl || serverUrl) &&
      check("Redis", probe.redis(), "Start it, and give the server and its workers the same BUGSMITH_REDIS_URL."),
    serverUrl &&
      check(
        "The server",
        probe.server(serverUrl),
        "Start it, and check BUGSMITH_SERVER_URL and BUGSMITH_WORKER_TOKEN.",
      ),
  ].filter((each) => each instanceof Promise);
}

/** It needs no database, which a worker on another machine doesn't have. */
export async function diagnoseMachine(
  config: Config,
  { machine, sandboxes, fleetProbe }: Ports,
  hasOptIn: boolean,
  signal?: AbortSignal,
): Promise<DoctorView> {
  const tools = TOOLS.map(async ({ name, command, required, fix }): Promise<Check> => {
    const { ok, said } = await machine.ask(command);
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
    ...(await Promise.all([...tools, ...containers, ...fleetChecks(config, fleetProbe)])),
    ...serviceChecks(config),
  ];
  return { ok: checks.every((check) => check.ok || !check.required), checks };
}

export async function diagnose(context: Context, ports: Ports, signal?: AbortSignal): Promise<DoctorView> {
  authorise(context, "curator");
  return diagnoseMachine(context.config, ports, allowsUnisolated(context), signal);
}
