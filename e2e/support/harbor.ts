import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { temporaryFolder, type Variables } from "./cli";
import { cachedFolder, PEER_ENV, peerPython } from "./peers";
import { temporaryFile } from "./repositories";

const run = promisify(execFile);

const PROGRAMS = ["python=3.12", "docker-compose=5"];
const KEEP_TO_ITSELF = { HARBOR_TELEMETRY: "off", LITELLM_LOCAL_MODEL_COST_MAP: "True" };

export function missingMicromamba(): string | null {
  return spawnSync("micromamba", ["--version"]).status === 0
    ? null
    : "needs micromamba, for Harbor's Python and Compose";
}

async function programs(): Promise<string> {
  const folder = await cachedFolder("conda", PROGRAMS, (draft) =>
    run("micromamba", [
      "create",
      "-qy",
      "-p",
      join(draft, "env"),
      "--override-channels",
      "-c",
      "conda-forge",
      ...PROGRAMS,
    ]),
  );
  return join(folder, "env", "bin");
}

export const harborPython = async (): Promise<string> =>
  peerPython("harbor-run", ["harbor==0.26.0"], join(await programs(), "python"));

/** What Harbor's own loader makes of each task in a folder. */
export async function loadHarborTasks(folder: string): Promise<{ name: string; instruction: string }[]> {
  const program = `import json, pathlib, sys
from harbor.models.task.task import Task
tasks = [Task(path) for path in sorted(pathlib.Path(sys.argv[1]).iterdir()) if Task.is_valid_dir(path)]
print(json.dumps([{"name": task.name, "instruction": task.instruction} for task in tasks]))`;
  const env = { ...PEER_ENV, ...KEEP_TO_ITSELF };
  return JSON.parse((await run(await harborPython(), ["-c", program, folder], { env })).stdout);
}

export interface Trial {
  rewards: Record<string, number> | undefined;
  error: string | undefined;
  folder: string;
}

async function runOnce(task: string, agent: "oracle" | "nop", service: object, env: Variables): Promise<Trial> {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, "cli-plugins"));
  symlinkSync(join(await programs(), "docker-compose"), join(cwd, "cli-plugins", "docker-compose"));
  const overlay = temporaryFile("compose.yaml", JSON.stringify({ services: { main: service } }));
  const options = [`--path=${task}`, `--agent=${agent}`, `--extra-docker-compose=${overlay}`, "--job-name=job"];
  await run(join(dirname(await harborPython()), "harbor"), ["run", "--yes", "--quiet", ...options], {
    cwd,
    // Podman's socket has no BuildKit.
    env: { ...PEER_ENV, ...KEEP_TO_ITSELF, ...env, DOCKER_CONFIG: cwd, DOCKER_BUILDKIT: "0" },
  });
  const job = join(cwd, "jobs", "job");
  const folder = join(job, readdirSync(job).find((name) => existsSync(join(job, name, "result.json"))) ?? "");
  const { verifier_result, exception_info } = JSON.parse(readFileSync(join(folder, "result.json"), "utf8"));
  return { rewards: verifier_result?.rewards, error: exception_info?.exception_message, folder };
}

/** Runs one task in Harbor, which builds it with Compose. `service` is laid over Harbor's own Compose service. */
export async function runHarbor(...task: Parameters<typeof runOnce>): Promise<Trial> {
  for (let tries = 1; ; tries++) {
    const trial = await runOnce(...task);
    // Podman's build loses its way while another test removes an image.
    if (tries === 5 || !/checking if (cached )?image|layer not known|image not known/.test(trial.error ?? ""))
      return trial;
  }
}
