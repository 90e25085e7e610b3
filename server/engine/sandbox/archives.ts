import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { messageOf } from "../base/errors";
import { complaintIn, flush, hashOfFile, type ProcessResult, runProcess } from "../host";
import type { EngineSettings } from "../ports/settings";
import type { Problem, SavedImage } from "../task/holdings";
import { Engine, keptImage, keyOf } from "./engine";
import { environmentsFolder, whileUsing } from "./usage";

type Held = SavedImage["environments"];

const timeoutSeconds = 24 * 3600;

function requireDone({ exitCode, log }: ProcessResult): void {
  if (exitCode !== 0) throw new Error(complaintIn(log));
}

async function tar(config: EngineSettings, args: string[], signal: AbortSignal): Promise<void> {
  const cwd = environmentsFolder(config);
  requireDone(await runProcess("tar", args, { cwd, env: config.hostEnv, signal, timeoutSeconds }));
}

async function saveLocal(
  config: EngineSettings,
  names: readonly string[],
  file: string,
  signal: AbortSignal,
): Promise<Held> {
  const found = names.filter((name) => !keyOf(name) && existsSync(join(environmentsFolder(config), name)));
  if (found.length > 0) await tar(config, ["-cf", file, ...found], signal);
  return found.map((name) => ({ name, log: "" }));
}

/** They share one file, so that it holds a layer once. */
async function saveImages(engine: Engine, names: readonly string[], file: string, signal: AbortSignal): Promise<Held> {
  const held: Held = [];
  for (const key of names.flatMap((name) => keyOf(name) ?? [])) {
    const { ownTag, name, logPath } = keptImage(engine, key);
    if (!existsSync(logPath)) continue;
    // A copy of a data folder has no tags of its own until it uses its images.
    const tag = (await engine.has(ownTag)) ? ownTag : name;
    if (await engine.has(tag)) held.push({ name: tag, log: await readFile(logPath, "utf8") });
  }
  const save = ["save", ...(engine.kind === "podman" ? ["--multi-image-archive"] : []), `--output=${file}`];
  const tags = held.map(({ name }) => name);
  if (held.length > 0) requireDone(await engine.call([...save, ...tags], { signal, timeoutSeconds }));
  return held;
}

/** Writes those of these images and local environments that this machine has to `folder`. */
export async function saveEnvironments(
  config: EngineSettings,
  names: readonly string[],
  folder: string,
  signal: AbortSignal,
): Promise<{ archives: SavedImage[]; problems: Problem[] }> {
  const archives: SavedImage[] = [];
  const problems: Problem[] = [];
  for (const sandbox of ["docker", "podman", "local"] as const) {
    const file = join(folder, `${sandbox}.tar`);
    try {
      const environments = await (sandbox === "local"
        ? saveLocal(config, names, file, signal)
        : saveImages(new Engine(sandbox, config), names, file, signal));
      if (environments.length === 0) continue;
      flush(file);
      archives.push({ sandbox, host: hostname(), sha256: await hashOfFile(file), environments });
    } catch (error) {
      signal.throwIfAborted();
      await rm(file, { force: true });
      problems.push({ part: "environment", message: `The ${sandbox} environments are left out: ${messageOf(error)}` });
    }
  }
  return { archives, problems };
}

/** Makes the images this data folder's own. The tags that they come with belong to another, and so go again. */
async function loadImages(engine: Engine, held: Held, file: string, signal: AbortSignal): Promise<void> {
  const known = new Set<string>();
  for (const { name } of held) if (await engine.has(name)) known.add(name);
  requireDone(await engine.call(["load", `--input=${file}`], { signal, timeoutSeconds }));
  for (const { name, log } of held) {
    const image = keptImage(engine, keyOf(name)?.split("-")[0] ?? "");
    await whileUsing(engine.config, image.entry, () => engine.tag(name, image.ownTag));
    await engine.tag(name, image.name);
    await writeFile(image.logPath, log);
    if (!known.has(name) && name !== image.name) await engine.removeImage(name);
  }
}

export async function loadEnvironments(
  config: EngineSettings,
  archives: readonly SavedImage[],
  folder: string,
  signal: AbortSignal,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { sandbox, host, environments } of archives) {
    const file = join(folder, `${sandbox}.tar`);
    await mkdir(environmentsFolder(config), { recursive: true });
    try {
      if (sandbox !== "local") {
        const kind = config.sandbox === "local" ? sandbox : (config.sandbox ?? sandbox);
        await loadImages(new Engine(kind, config), environments, file, signal);
      }
      // A local environment links to its own machine's toolchain.
      else if (host === hostname()) await tar(config, ["-xf", file], signal);
    } catch (error) {
      signal.throwIfAborted();
      const message = `The ${sandbox} environments are not restored. Mend this and restore again: ${messageOf(error)}`;
      problems.push({ part: "environment", message });
    }
  }
  return problems;
}
