import { setTimeout as sleep } from "node:timers/promises";
import { MEGABYTE } from "../base/limits";
import { type Engine, keptImage, keyOf } from "./engine";
import { own } from "./leftovers";
import { startUsing } from "./usage";

/** It follows the limit on memory, so it is the same on every worker, and a reused result was had under it. */
const DISK_PER_MEMORY = 2;
/** A fast disk's pace. A look is due when that could have reached the limit. */
const BYTES_PER_MS = 2 * MEGABYTE;
const LOOK_MS = { least: 500, most: 5000 };

/**
 * Whether a container came to write more than it may, before `ended`. The engines can set a quota on only a few
 * file systems, so this looks from outside.
 */
async function outgrowsDisk(engine: Engine, container: string, ended: AbortSignal): Promise<boolean> {
  const limit = DISK_PER_MEMORY * engine.config.memoryMb * MEGABYTE;
  const wait = Math.min(LOOK_MS.most, Math.max(LOOK_MS.least, limit / BYTES_PER_MS));
  const look = ["container", "inspect", "--size", "--format={{.SizeRw}}", container];
  while (await sleep(wait, true, { signal: ended, ref: false }).catch(() => false)) {
    const [bytes] = await engine.list(look).catch(() => []);
    if (Number(bytes) > limit) return !ended.aborted;
  }
  return false;
}

interface HeldContainer {
  name: string;
  /** The tag to start it from. */
  image: string;
  /** Whether it was killed for writing more than it may. */
  isOutOfDisk(): boolean;
  /** Removes it, unless it has removed itself. */
  end(state?: { isGone: boolean }): Promise<void>;
}

/** The name for a new container. Until it ends, its disk is watched and its image is kept, and if this process dies it is swept. */
export async function holdContainer(engine: Engine, image: string): Promise<HeldContainer> {
  const key = keyOf(image);
  const kept = key ? keptImage(engine, key) : null;
  const container = own(engine, "container");
  const using = kept && startUsing(engine.config, kept.entry);
  const stopUsing = await using?.catch((error: unknown) => {
    container.forget();
    throw error;
  });

  const ended = new AbortController();
  let isOutOfDisk = false;
  outgrowsDisk(engine, container.name, ended.signal)
    .then(async (hasOutgrown) => {
      isOutOfDisk = hasOutgrown;
      if (hasOutgrown) await engine.remove(container.name);
    })
    // Its end removes it in any case.
    .catch(() => {});
  return {
    name: container.name,
    image: kept?.ownTag ?? image,
    isOutOfDisk: () => isOutOfDisk,
    async end(state) {
      ended.abort();
      if (state?.isGone) container.forget();
      else await container.remove();
      stopUsing?.();
    },
  };
}
