import { existsSync } from "node:fs";
import { cp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashOf, USUAL_PLATFORM } from "../base";
import { buildFailure, redactCredentials, withTemporaryFolder } from "../host";
import { MANIFESTS_FOLDER, renderBuilds, renderDockerfile, type SharedBuild, WORKSPACE_ARCHIVE } from "../languages";
import type { EngineSettings, EnvironmentSpec, Task } from "../ports";
import { baseImagesOf } from "./base-image";
import { type BuildRequest, canMount, runBuild } from "./build";
import { asDifference, inLine } from "./difference";
import { type Engine, type KeptImage, keptImage, NATIVE_PLATFORM } from "./engine";
import { noteLayers } from "./layers";
import { digestOf, unpackManifests } from "./manifests";
import { withPackageCache } from "./package-cache";
import { environmentsFolder, whileMaking, whileUsing } from "./usage";

/** The log tells one build of an image from another, so it appears whole or not at all. */
export function saveLog(config: EngineSettings, { logPath }: KeptImage, log: string): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "log"), log);
    await rename(join(folder, "log"), logPath);
  }, environmentsFolder(config));
}

export async function logged(config: EngineSettings, image: KeptImage, make: () => Promise<string>): Promise<string> {
  // If this process dies once the image is tagged, an earlier build's log must not pass for its own.
  await rm(image.logPath, { force: true });
  const log = await make();
  await saveLog(config, image, log);
  return log;
}

/** What a build is called. `owner` is what its untagged images are noted under. */
interface Naming {
  tags: string[];
  owner: string;
}

export const namingOf = ({ name, ownTag, entry }: KeptImage): Naming => ({ tags: [name, ownTag], owner: entry });

/** Gives the build's log. */
async function buildOn(
  engine: Engine,
  base: string,
  request: Omit<BuildRequest, "platform">,
  { tags, owner }: Naming,
  task: Task,
): Promise<string> {
  const { config } = engine;
  const args = [...tags.map((tag) => `--tag=${tag}`), `--build-arg=BASE_IMAGE=${base}`, ...request.args];
  const note = noteLayers(config, owner);
  const onLog = (text: string): void => {
    note(text);
    task.log(redactCredentials(text));
  };
  const options = { signal: task.signal, onLog };
  const result = await runBuild(engine, { ...request, platform: config.platform, args }, options);
  if (result.exitCode === 0) return redactCredentials(result.log);
  throw buildFailure(result, { timeoutSeconds: config.buildTimeoutSeconds, memoryMb: config.memoryMb });
}

/** Podman then makes one layer, and doesn't search every image that it has for each step. */
const inOneLayer = ({ kind }: Engine): string[] => (kind === "podman" ? ["--layers=false"] : []);

/** Builds the Dockerfile as it is written. */
function buildWhole(engine: Engine, spec: EnvironmentSpec, naming: Naming, task: Task): Promise<string> {
  const request = {
    dockerfile: spec.dockerfile,
    language: spec.recipe.toolchain.language,
    // Podman would otherwise keep the new layers, and grading's next build could take them for its own.
    args: spec.disposable === "from_scratch" ? ["--no-cache", ...inOneLayer(engine)] : [],
    fillContext: (folder: string) => spec.fetchWorkspace(join(folder, WORKSPACE_ARCHIVE)),
  };
  return buildOn(engine, baseImagesOf(engine.config, spec).argument, request, naming, task);
}

/** A build that commits share, on the image `base`, with the workspace's manifests unpacked in a folder. */
interface Sharing {
  spec: EnvironmentSpec;
  build: SharedBuild;
  base: string;
  unpacked: string;
}

async function buildShared(engine: Engine, sharing: Sharing, image: KeptImage, task: Task): Promise<string> {
  const { spec, build, base, unpacked } = sharing;
  const { toolchain, variables } = spec.recipe;
  async function fillContext(context: string): Promise<void> {
    for (const path of build.manifests) await cp(join(unpacked, path), join(context, MANIFESTS_FOLDER, path));
  }
  return withPackageCache(engine.config, spec, async (cache) => {
    const make = (earlier?: string): Promise<string> => {
      const dockerfile = earlier ? asDifference(build.dockerfile, earlier) : build.dockerfile;
      const args = earlier ? inOneLayer(engine) : [];
      const request = { dockerfile, language: toolchain.language, args, cache, fillContext };
      return buildOn(engine, base, request, namingOf(image), task);
    };
    // The installs that get a cache, which are the rules' for Node and Python, write only to /env and /testbed.
    if (!build.isMain || !cache || !(await canMount(engine))) return make();
    const line = hashOf([spec.repo, toolchain, variables ?? null, await groundOf(engine, spec)]).slice(0, 20);
    return inLine(engine, line, { key: image.key, fixedAt: spec.fixedAt }, task, make);
  });
}

const isAtHand = async (engine: Engine, { logPath, ownTag }: KeptImage): Promise<boolean> =>
  existsSync(logPath) && (await engine.facts(ownTag)) !== null;

/** Makes a shared image, unless this data folder has it. Gives the log of the build that made it. */
function obtainShared(engine: Engine, sharing: Sharing, image: KeptImage, task: Task): Promise<string> {
  return whileMaking(engine.config, image.entry, task.signal, async () => {
    if (!(await isAtHand(engine, image))) {
      return logged(engine.config, image, () => buildShared(engine, sharing, image, task));
    }
    if (sharing.build.isMain) task.log(`The dependencies are already installed, in ${image.name}.\n`);
    return readFile(image.logPath, "utf8");
  });
}

/** Builds a commit's own steps on the images of its dependencies, which other commits share. Gives the logs of all. */
export async function buildEnvironment(
  engine: Engine,
  spec: EnvironmentSpec,
  naming: Naming,
  task: Task,
): Promise<string> {
  const { language } = spec.recipe.toolchain;
  const { shared, own } = renderBuilds(spec.recipe);
  const isAsRendered = spec.dockerfile === renderDockerfile(spec.recipe);
  if (shared.length === 0 || !isAsRendered || spec.disposable === "from_scratch") {
    return buildWhole(engine, spec, naming, task);
  }

  return withTemporaryFolder(async (folder) => {
    const archive = join(folder, WORKSPACE_ARCHIVE);
    const unpacked = join(folder, MANIFESTS_FOLDER);
    await spec.fetchWorkspace(archive);
    const needed = shared.flatMap(({ manifests }) => manifests);
    if (!(await unpackManifests(archive, needed, unpacked))) return buildWhole(engine, spec, naming, task);

    async function buildFrom(base: string, below: unknown, [build, ...later]: SharedBuild[]): Promise<string> {
      if (!build) {
        const fillContext = (context: string): Promise<void> => rename(archive, join(context, WORKSPACE_ARCHIVE));
        const request = { dockerfile: own, language, args: inOneLayer(engine), fillContext };
        return buildOn(engine, base, request, naming, task);
      }
      const digest = await digestOf(language, unpacked, build.manifests);
      // The main install may lie on another of its repository's, which no other repository's image may hold.
      const key = hashOf([below, build.dockerfile, digest, build.isMain && spec.repo]).slice(0, 20);
      const image = keptImage(engine, key);
      // A disposable build leaves nothing behind, so it only borrows.
      if (spec.disposable && !(await isAtHand(engine, image))) return buildWhole(engine, spec, naming, task);
      return whileUsing(engine.config, image.entry, async () => {
        const log = await obtainShared(engine, { spec, build, base, unpacked }, image, task);
        return log + (await buildFrom(image.ownTag, key, later));
      });
    }
    return buildFrom(baseImagesOf(engine.config, spec).argument, await groundOf(engine, spec), shared);
  });
}

/** What an image depends on, besides its Dockerfile and the files that go into it. */
export async function groundOf(engine: Engine, spec: EnvironmentSpec): Promise<(string | null)[]> {
  const base = await engine.facts(baseImagesOf(engine.config, spec).builtOn);
  // In the containerd store, a base image has one id for all its platforms.
  const platform = engine.config.platform ?? base?.platform ?? NATIVE_PLATFORM;
  return [base?.id ?? null, ...(platform === USUAL_PLATFORM ? [] : [platform])];
}
