import { complaintIn } from "../host/tool-errors";
import type { Task } from "../ports";
import { type Engine, type ImageFacts, type KeptImage, platformFlag } from "./engine";

const TRANSFER_SECONDS = 600;
const CAUSES_TOLD = 3;

const nameInRegistry = (registry: string, key: string): string => `${registry}/bugsmith-env:${key}`;

/** Null if it worked, and otherwise why not. The engine's own login and settings apply. */
async function transfer(engine: Engine, command: string[], remote: string, task: Task): Promise<string | null> {
  const result = await engine.call([...command, "--quiet", remote], {
    signal: task.signal,
    timeoutSeconds: TRANSFER_SECONDS,
  });
  if (result.exitCode === 0) return null;
  if (result.stopped) return `it was stopped after ${TRANSFER_SECONDS} s`;
  // The engines chain their errors, outermost first, after a warning for each retry.
  const chain = (result.log.trim().split("\n").at(-1) ?? "").split(": ");
  return complaintIn(chain.slice(-CAUSES_TOLD).join(": "));
}

/** Null if it must be built. */
export async function pullImage(engine: Engine, image: KeptImage, task: Task): Promise<ImageFacts | null> {
  if (!engine.config.imageRegistry) return null;
  const remote = nameInRegistry(engine.config.imageRegistry, image.key);
  const trouble = await transfer(engine, ["pull", ...platformFlag(engine.config.platform)], remote, task);
  if (trouble) {
    const isAbsent = /manifest unknown|name unknown|manifest for .* not found/i.test(trouble);
    task.log(`Building it, as ${isAbsent ? "the image registry doesn't have it." : `the pull failed: ${trouble}`}\n`);
    return null;
  }
  await engine.tag(remote, image.ownTag);
  await engine.tag(image.ownTag, image.name);
  task.log("Pulled it from the image registry.\n");
  return engine.inspect(image.ownTag);
}

export async function pushImage(engine: Engine, image: KeptImage, task: Task): Promise<void> {
  if (!engine.config.imageRegistry) return;
  const remote = nameInRegistry(engine.config.imageRegistry, image.key);
  await engine.tag(image.ownTag, remote);
  const trouble = await transfer(engine, ["push"], remote, task);
  task.log(
    trouble
      ? `Other workers will build it too, as the push failed: ${trouble}\n`
      : "Pushed it to the image registry.\n",
  );
}
