import { lstat, readdir, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../base/errors";
import { sweepFolders, withTemporaryFolder } from "../host/temporary-folder";
import type { CollectedImages, CollectOptions, EngineSettings, Housekeeping } from "../ports";
import { Holdings, type LayeredImage, type Parts, partsFinder } from "../task/holdings";
import { Engine, KEPT_IMAGES, type KeptImage, keptImage } from "./engine";
import { notedLayers, removeLayers, shortId } from "./layers";
import { sweepEngines } from "./leftovers";
import { byLastUse, environmentsFolder, lockIfIdle } from "./usage";

const INSPECTED_AT_ONCE = 500;
const ROUNDING = 0.01;

interface Collectable {
  name: string;
  parts: Parts;
  remove(): Promise<void>;
}

async function folderBytes(folder: string): Promise<number> {
  let bytes = 0;
  for (const name of await readdir(folder).catch(() => [])) {
    const stats = await lstat(join(folder, name)).catch(() => null);
    bytes += (stats?.blocks ?? 0) * 512 + (stats?.isDirectory() ? await folderBytes(join(folder, name)) : 0);
  }
  return bytes;
}

async function localEnvironment(config: EngineSettings, name: string): Promise<Collectable> {
  const home = environmentsFolder(config);
  const bytes = await folderBytes(join(home, name));
  // It is moved away first, since half a folder would pass for a finished build.
  const remove = (): Promise<void> => withTemporaryFolder((bin) => rename(join(home, name), join(bin, name)), home);
  return { name, parts: new Map([[name, bytes]]), remove: bytes > 0 ? remove : async () => {} };
}

/** Bytes by image, from sizes such as "1.12GB" and "741 MB". */
async function listedSizes(engine: Engine): Promise<Map<string, number>> {
  const lines = await engine.list(["image", "ls", "--all", "--no-trunc", "--format={{.ID}} {{.Size}}"]);
  return new Map(
    lines.map((line) => {
      const [, id = line, amount = "0", unit = ""] = /^(?:sha256:)?(\S+) ([\d.e+]*) ?([kMGT]?)/.exec(line) ?? [];
      return [id, Number(amount) * 1000 ** ["", "k", "M", "G", "T"].indexOf(unit)];
    }),
  );
}

async function imagesIn(engine: Engine): Promise<(LayeredImage & { id: string; tags: string[] })[]> {
  const listed = await listedSizes(engine);
  const ids = [...listed.keys()];
  const format = '--format=["{{.Id}}",{{.Size}},{{json .RepoTags}},{{json .RootFS.Layers}}]';
  const lines: string[] = [];
  for (let start = 0; start < ids.length; start += INSPECTED_AT_ONCE) {
    // It fails if one has gone meanwhile, and still prints the others.
    const batch = ["image", "inspect", format, ...ids.slice(start, start + INSPECTED_AT_ONCE)];
    lines.push(...(await engine.list(batch, { mayFail: true })));
  }
  return lines.map((line) => {
    const [id, inspected, tags, layers] = JSON.parse(line);
    // The containerd store's `inspect` counts only packed layers. A listing counts all, but in three digits.
    const rounded = listed.get(id.replace("sha256:", "")) ?? 0;
    const bytes = rounded > inspected * (1 + ROUNDING) ? rounded : inspected;
    return { id, bytes, tags: tags ?? [], layers: layers ?? [] };
  });
}

/** `aliases` are its names in image registries. */
async function removeImage(engine: Engine, image: KeptImage, aliases: string[]): Promise<void> {
  await rm(image.logPath, { force: true });
  const tags = await engine.list(["image", "ls", "--format={{.Repository}}:{{.Tag}}", KEPT_IMAGES]);
  const keepers = tags.filter((tag) => tag.startsWith(`${image.name}-`));
  if (keepers.includes(image.ownTag)) {
    const isLastKeeper = keepers.every((tag) => tag === image.ownTag);
    for (const tag of [...(isLastKeeper ? [image.name, ...aliases] : []), image.ownTag]) await engine.removeImage(tag);
  }
  await removeLayers(engine, image.entry);
}

async function keptIn(engine: Engine, keys: readonly string[]): Promise<Map<string, Collectable>> {
  const images = await imagesIn(engine);
  const isPinned = ({ tags }: { tags: string[] }): boolean => tags.some((tag) => !/\/bugsmith-env:/.test(tag));
  const partsOf = partsFinder(images, images.filter(isPinned));
  const kept = new Map<string, Collectable>();
  for (const image of keys.map((key) => keptImage(engine, key))) {
    const noted = await notedLayers(engine.config, image.entry);
    const own = images.filter(({ id, tags }) => tags.includes(image.ownTag) || noted.has(shortId(id)));
    const isAlias = (tag: string): boolean => tag !== image.name && tag.endsWith(`/bugsmith-env:${image.key}`);
    const remove = (): Promise<void> => removeImage(engine, image, own.flatMap(({ tags }) => tags).filter(isAlias));
    kept.set(image.entry, { name: image.name, parts: partsOf(own), remove });
  }
  return kept;
}

export async function collectImages(
  config: EngineSettings,
  budgetBytes: number,
  { dryRun, irreplaceable }: CollectOptions,
): Promise<CollectedImages> {
  const folders = await readdir(environmentsFolder(config)).catch(() => []);
  const isLocal = (name: string): boolean => /^(local|cache)-[0-9a-f]+$/.test(name);
  const entries = byLastUse(config, folders.filter(isLocal));
  const { removed, failed }: Pick<CollectedImages, "removed" | "failed"> = { removed: [], failed: [] };

  const found = new Map<string, Collectable>();
  for (const name of entries.filter(isLocal)) found.set(name, await localEnvironment(config, name));
  for (const kind of ["docker", "podman"] as const) {
    const keys = entries.filter((entry) => entry.startsWith(`${kind}-`)).map((entry) => entry.slice(kind.length + 1));
    if (keys.length === 0) continue;
    try {
      for (const kept of await keptIn(new Engine(kind, config), keys)) found.set(...kept);
    } catch (error) {
      failed.push({ name: kind, reason: messageOf(error) });
    }
  }

  const holdings = new Holdings();
  for (const { parts } of found.values()) holdings.add(parts);
  const before = holdings.bytes;
  const names = new Set(irreplaceable);
  const spared = [...found.values()].filter(({ name, parts }) => names.has(name) && parts.size > 0);
  const sparedHoldings = new Holdings();
  for (const { parts } of spared) sparedHoldings.add(parts);
  for (const entry of entries) {
    const collectable = found.get(entry);
    const lock =
      collectable && !names.has(collectable.name) && holdings.bytes > budgetBytes && lockIfIdle(config, entry);
    if (!lock) continue;
    try {
      if (!dryRun) await collectable.remove().then(lock.remove);
      holdings.remove(collectable.parts);
      removed.push(collectable.name);
    } catch (error) {
      failed.push({ name: collectable.name, reason: messageOf(error) });
    } finally {
      lock.unlock();
    }
  }
  return {
    keptBytes: holdings.bytes,
    freedBytes: before - holdings.bytes,
    irreplaceable: { count: spared.length, bytes: sparedHoldings.bytes },
    removed,
    failed,
  };
}

export function createHousekeeping(config: EngineSettings): Housekeeping {
  return {
    async sweep() {
      const sweeps = [
        ...(await sweepEngines(config)),
        await sweepFolders(tmpdir()),
        await sweepFolders(environmentsFolder(config)),
      ];
      return { removed: sweeps.flatMap(({ removed }) => removed), failed: sweeps.flatMap(({ failed }) => failed) };
    },
    collectImages: (budgetBytes, options = {}) => collectImages(config, budgetBytes, options),
  };
}
