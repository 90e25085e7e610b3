import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { runProcess } from "../host/process";
import type { EngineSettings, Variables } from "../ports/settings";
import type { Engine } from "./engine";

// Docker's daemon clears up after a client that dies. Podman has none, so a build that is killed leaves its step
// running and its working containers in storage, and those take no label.

/** Marks a build, so that its remains can be found. */
export async function markBuild(
  { hostEnv }: EngineSettings,
  mark: string,
  scratch: string,
): Promise<{ args: string[]; env: Variables }> {
  await mkdir(scratch);
  // Without root or XDG_RUNTIME_DIR, Podman finds its own state by TMPDIR.
  const mayMove = process.getuid?.() === 0 || hostEnv.XDG_RUNTIME_DIR;
  // No step mounts the secret, so it changes neither the image nor the cache, but each working container records it.
  return { args: ["--secret", `id=${mark},src=/dev/null`], env: mayMove ? { TMPDIR: scratch } : {} };
}

export async function removeKilledBuild(
  engine: Engine,
  config: EngineSettings,
  mark: string,
  scratch: string,
): Promise<void> {
  const format =
    "{{.Host.ServiceIsRemote}}\n{{.Host.OCIRuntime.Path}}\n{{.Store.GraphRoot}}\n{{.Store.GraphDriverName}}";
  const [isRemote, runtime = "", root = "", driver] = await engine.list(["info", `--format=${format}`]);
  if (isRemote === "true") return;

  // Each step's container is named after its folder.
  for (const step of await readdir(scratch).catch(() => [])) {
    if (!/^buildah\d+$/.test(step)) continue;
    await runProcess(runtime, ["delete", "--force", `buildah-${step}`], { env: config.hostEnv, timeoutSeconds: 30 });
  }
  const containers = join(root, `${driver}-containers`);
  for (const id of await readdir(containers).catch(() => [])) {
    const state = await readFile(join(containers, id, "userdata", "buildah.json"), "utf8").catch(() => "");
    if (state.includes(`id=${mark},`)) await engine.remove(id);
  }
}
