import { ownName, removeFolder, sweepAbandoned } from "../host/temporary-folder";
import type { Swept } from "../ports/sandbox";
import type { EngineSettings } from "../ports/settings";
import { booksFolder, folderId, inBooks } from "./books";
import { Engine } from "./engine";
import { removeLayers } from "./layers";
import { removeKilledBuild } from "./podman-builds";

export const DISPOSABLE_IMAGES = "localhost/bugsmith-disposable";

/** How to remove each kind of thing, whether or not it came to exist. Each throws if the thing may still be there. */
const REMOVERS = {
  container: (engine, _config, name) => engine.remove(name),
  async build(engine, config, name) {
    if (engine.kind === "podman") await removeKilledBuild(engine, config, name, inBooks(config, name));
    await removeFolder(inBooks(config, name));
  },
  async image(engine, config, name) {
    await engine.removeImage(`${DISPOSABLE_IMAGES}:${name}`);
    await removeLayers(engine, config, name);
  },
} satisfies Record<string, (engine: Engine, config: EngineSettings, name: string) => Promise<void>>;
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

export function own(engine: Engine, config: EngineSettings, kind: Kind): Owned {
  const owned = ownName(inBooks(config), `bugsmith-${engine.kind}-${kind}-${folderId(config)}`);
  return {
    name: owned.name,
    forget: owned.remove,
    remove: () => REMOVERS[kind](engine, config, owned.name).then(owned.remove, owned.unlock),
  };
}

/** An image can go only after the containers that were made from it. */
export async function sweepEngines(config: EngineSettings): Promise<Swept[]> {
  async function remove(name: string): Promise<void> {
    const [, engine, kind, folder] = OWNED.exec(name) ?? [];
    // An owner's file that came with a copy of the data folder is unlocked, though its owner may live.
    if (folder !== folderId(config)) return;
    await REMOVERS[kind as Kind](new Engine(engine as Engine["kind"], config), config, name);
  }
  const sweep = (kinds: string): Promise<Swept> =>
    sweepAbandoned(booksFolder(config), new RegExp(`^bugsmith-(docker|podman)-(${kinds})-`), remove);
  return [await sweep("container|build"), await sweep("image")];
}
