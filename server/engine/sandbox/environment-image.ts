import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { CouldNotRun, hashOf } from "../base";
import type { Environment, EnvironmentSpec, Task, VerifiedIn } from "../ports";
import { baseImagesOf } from "./base-image";
import { type Engine, type ImageFacts, type KeptImage, keptImage, keyOf, NATIVE_PLATFORM } from "./engine";
import { buildEnvironment, groundOf, logged, namingOf, saveLog } from "./environment-build";
import { pullImage, pushImage } from "./image-registry";
import { noteImage } from "./layers";
import { DISPOSABLE_IMAGES, type Owned, own } from "./leftovers";
import { environmentsFolder, whileMaking, whileUsing } from "./usage";

const disposables = new Map<string, Owned>();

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
    const log = await buildEnvironment(engine, spec, { tags: [name], owner: image.name }, task);
    const { platform } = await factsOf(engine, name);
    disposables.set(name, image);
    return { name, platform, reused: false, log };
  } catch (error) {
    await image.remove();
    throw error;
  }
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
  const { name, ownTag } = image;
  const log = await logged(engine.config, image, () => buildEnvironment(engine, spec, namingOf(image), task));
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

  const key = hashOf([spec.dockerfile, spec.baseCommit, ...(await groundOf(engine, spec))]).slice(0, 20);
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
