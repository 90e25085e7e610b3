import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { ownName, removeFolder, runProcess, sweepAbandoned } from "../host";
import type { EngineSettings, Swept, Variables } from "../ports";
import { Engine } from "./engine";
import { removeLayers } from "./layers";
import { booksFolder, folderId, inBooks } from "./usage";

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

async function removeKilledBuild(engine: Engine, mark: string, scratch: string): Promise<void> {
  const format =
    "{{.Host.ServiceIsRemote}}\n{{.Host.OCIRuntime.Path}}\n{{.Store.GraphRoot}}\n{{.Store.GraphDriverName}}";
  const [isRemote, runtime = "", root = "", driver] = await engine.list(["info", `--format=${format}`]);
  if (isRemote === "true") return;

  // Each step's container is named after its folder.
  for (const step of await readdir(scratch).catch(() => [])) {
    if (!/^buildah\d+$/.test(step)) continue;
    await runProcess(runtime, ["delete", "--force", `buildah-${step}`], {
      env: engine.config.hostEnv,
      timeoutSeconds: 30,
    });
  }
  const containers = join(root, `${driver}-containers`);
  for (const id of await readdir(containers).catch(() => [])) {
    const state = await readFile(join(containers, id, "userdata", "buildah.json"), "utf8").catch(() => "");
    if (state.includes(`id=${mark},`)) await engine.remove(id);
  }
}

export const DISPOSABLE_IMAGES = "localhost/bugsmith-disposable";

/** How to remove each kind of thing, whether or not it came to exist. Each throws if the thing may still be there. */
const REMOVERS = {
  container: (engine, name) => engine.remove(name),
  async build(engine, name) {
    if (engine.kind === "podman") await removeKilledBuild(engine, name, inBooks(engine.config, name));
    await removeFolder(inBooks(engine.config, name));
  },
  async image(engine, name) {
    await engine.removeImage(`${DISPOSABLE_IMAGES}:${name}`);
    await removeLayers(engine, name);
  },
} satisfies Record<string, (engine: Engine, name: string) => Promise<void>>;
type Kind = keyof typeof REMOVERS;

const OWNED = /^bugsmith-(docker|podman)-(container|build|image)-(\w+)-\w+$/;

/** Something in the engine that must not outlive its process. */
export interface Owned {
  name: string;
  /** For when it has gone by itself. */
  forget(): void;
  /** If the engine can't remove it now, a later sweep does. */
  remove(): Promise<void>;
}

export function own(engine: Engine, kind: Kind): Owned {
  const owned = ownName(inBooks(engine.config), `bugsmith-${engine.kind}-${kind}-${folderId(engine.config)}`);
  return {
    name: owned.name,
    forget: owned.remove,
    remove: () => REMOVERS[kind](engine, owned.name).then(owned.remove, owned.unlock),
  };
}

/** An image can go only after the containers that were made from it. */
export async function sweepEngines(config: EngineSettings): Promise<Swept[]> {
  async function remove(name: string): Promise<void> {
    const [, engine, kind, folder] = OWNED.exec(name) ?? [];
    // An owner's file that came with a copy of the data folder is unlocked, though its owner may live.
    if (folder !== folderId(config)) return;
    await REMOVERS[kind as Kind](new Engine(engine as Engine["kind"], config), name);
  }
  const sweep = (kinds: string): Promise<Swept> =>
    sweepAbandoned(booksFolder(config), new RegExp(`^bugsmith-(docker|podman)-(${kinds})-`), remove);
  return [await sweep("container|build"), await sweep("image")];
}
