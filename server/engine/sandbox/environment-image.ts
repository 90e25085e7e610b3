import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CouldNotRun, hashOf, USUAL_PLATFORM } from "../base";
import { buildFailure, redactCredentials, withTemporaryFolder } from "../host";
import { WORKSPACE_ARCHIVE } from "../languages";
import type { EngineSettings, Environment, EnvironmentSpec, Task, VerifiedIn } from "../ports";
import { baseImagesOf } from "./base-image";
import { type BuildRequest, runBuild } from "./build";
import { type Engine, type ImageFacts, type KeptImage, keptImage, keyOf, NATIVE_PLATFORM } from "./engine";
import { pullImage, pushImage } from "./image-registry";
import { noteImage, noteLayers } from "./layers";
import { DISPOSABLE_IMAGES, type Owned, own } from "./leftovers";
import { environmentsFolder, whileMaking, whileUsing } from "./usage";

const disposables = new Map<string, Owned>();

/** Gives the build's log. `owner` is what its untagged images are noted under. */
async function build(
  engine: Engine,
  spec: EnvironmentSpec,
  { tags, owner }: { tags: string[]; owner: string },
  task: Task,
): Promise<string> {
  const { config } = engine;
  // Podman would otherwise keep the new layers, and grading's next build could take them for its own.
  const noCache = ["--no-cache", ...(engine.kind === "podman" ? ["--layers=false"] : [])];
  const request: BuildRequest = {
    dockerfile: spec.dockerfile,
    language: spec.recipe.toolchain.language,
    platform: config.platform,
    args: [
      ...tags.map((tag) => `--tag=${tag}`),
      `--build-arg=BASE_IMAGE=${baseImagesOf(config, spec).argument}`,
      ...(spec.disposable === "from_scratch" ? noCache : []),
    ],
    fillContext: (folder) => spec.fetchWorkspace(join(folder, WORKSPACE_ARCHIVE)),
  };
  const note = noteLayers(config, owner);
  const onLog = (text: string): void => {
    note(text);
    task.log(redactCredentials(text));
  };
  const result = await runBuild(engine, request, { signal: task.signal, onLog });
  if (result.exitCode === 0) return redactCredentials(result.log);
  throw buildFailure(result, { timeoutSeconds: config.buildTimeoutSeconds, memoryMb: config.memoryMb });
}

type Obtained = Omit<Environment, "builtOn">;

async function factsOf(engine: Engine, image: string): Promise<ImageFacts> {
  const facts = await engine.facts(image);
  if (facts) return facts;
  throw new CouldNotRun("engine_down", `${image} was removed from ${engine.kind} just as it was needed.`);
}

async function buildDisposable(engine: Engine, spec: EnvironmentSpec, task: Task): Promise<Obtained> {
  const image = own(engine, "image");
  const name = `${DISPOSABLE_IMAGES}:${image.name}`;
  try {
    const log = await build(engine, spec, { tags: [name], owner: image.name }, task);
    const { platform } = await factsOf(engine, name);
    disposables.set(name, image);
    return { name, platform, reused: false, log };
  } catch (error) {
    await image.remove();
    throw error;
  }
}

/** The log tells one build of an image from another, so it appears whole or not at all. */
function saveLog(config: EngineSettings, { logPath }: KeptImage, log: string): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "log"), log);
    await rename(join(folder, "log"), logPath);
  }, environmentsFolder(config));
}

const noLog = (how: string, { id }: Pick<ImageFacts, "id">, where: string): string =>
  "This machine did not build the image, so it has no log of the build.\n" +
  `It ${how} ${id.replace("sha256:", "")} ${where}.\n`;

/**
 * The image, if the engine has this data folder's. A copy of the folder has no tag of its own
 * yet, and takes the one of that name if a log or a verification shows that it had it.
 */
async function atHand(engine: Engine, image: KeptImage, verified?: VerifiedIn): Promise<Obtained | null> {
  const { name, ownTag, logPath } = image;
  const hasLog = existsSync(logPath);
  // The collector removes the log first, so without one what the engine said a moment ago may no longer hold.
  const has = async (tag: string): Promise<boolean> => (hasLog ? engine.has(tag) : !!(await engine.inspect(tag)));
  if (await has(ownTag)) {
    if (!(await has(name))) await engine.tag(ownTag, name);
  } else if ((verified || hasLog) && (await has(name))) await engine.tag(name, ownTag);
  else return null;

  if (!hasLog) {
    await saveLog(engine.config, image, noLog("found", await factsOf(engine, ownTag), `in ${engine.kind}`));
  }
  const platform = verified?.platform ?? (await factsOf(engine, ownTag)).platform;
  return { name, platform, reused: true, log: await readFile(logPath, "utf8") };
}

async function pulled(engine: Engine, image: KeptImage, task: Task): Promise<Obtained | null> {
  const facts = await pullImage(engine, image, task);
  if (!facts) return null;
  noteImage(engine.config, image.entry, facts.id);
  const log = noLog("pulled", facts, "from the image registry");
  await saveLog(engine.config, image, log);
  return { name: image.name, platform: facts.platform, reused: true, log };
}

async function built(engine: Engine, spec: EnvironmentSpec, image: KeptImage, task: Task): Promise<Obtained> {
  const { name, ownTag, entry } = image;
  // If this process dies once the image is tagged, an earlier build's log must not pass for its own.
  await rm(image.logPath, { force: true });
  const log = await build(engine, spec, { tags: [name, ownTag], owner: entry }, task);
  await saveLog(engine.config, image, log);
  await pushImage(engine, image, task);
  return { name, platform: (await factsOf(engine, ownTag)).platform, reused: false, log };
}

/** The image that the version was verified in, or one that is at hand, or else the registry's, or else a new one. */
export async function environmentImage(engine: Engine, spec: EnvironmentSpec, task: Task): Promise<Environment> {
  const { config } = engine;
  const { builtOn } = baseImagesOf(config, spec);
  await mkdir(environmentsFolder(config), { recursive: true });
  if (spec.disposable) return { ...(await buildDisposable(engine, spec, task)), builtOn };

  function holding<Result>(key: string, obtain: (image: KeptImage) => Promise<Result>): Promise<Result> {
    const image = keptImage(engine, key);
    return whileUsing(config, image.entry, () => whileMaking(config, image.entry, task.signal, () => obtain(image)));
  }

  const { verifiedIn } = spec;
  const verifiedKey = verifiedIn && keyOf(verifiedIn.environment);
  const ours = config.platform ?? NATIVE_PLATFORM;
  // Another worker's image may be for a processor that this one can't run.
  const mayPull = (verifiedIn?.platform ?? ours) === ours;
  if (verifiedKey) {
    const verified = await holding(
      verifiedKey,
      async (image) => (await atHand(engine, image, verifiedIn)) ?? (mayPull ? pulled(engine, image, task) : null),
    );
    if (verified) return { ...verified, builtOn: verifiedIn.built_on };
  }

  const base = await engine.facts(builtOn);
  // In the containerd store, a base image has one id for all its platforms.
  const platform = config.platform ?? base?.platform ?? NATIVE_PLATFORM;
  const parts = [
    spec.dockerfile,
    spec.baseCommit,
    base?.id ?? null,
    ...(platform === USUAL_PLATFORM ? [] : [platform]),
  ];
  const key = hashOf(parts).slice(0, 20);
  const obtained = await holding(
    key,
    async (image) =>
      (await atHand(engine, image)) ??
      (key === verifiedKey && mayPull ? null : await pulled(engine, image, task)) ??
      built(engine, spec, image, task),
  );
  return { ...obtained, builtOn };
}

export async function discardImage({ name }: Environment): Promise<void> {
  const image = disposables.get(name);
  disposables.delete(name);
  await image?.remove();
}
