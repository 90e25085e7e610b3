import { join } from "node:path";
import type { VerifiedIn } from "../ports/sandbox";
import type { EngineSettings } from "../ports/settings";
import type { Engine } from "./engine";
import { environmentsFolder, folderId } from "./usage";

export const KEPT_IMAGES = "localhost/bugsmith-env";

/** The names of an environment's image, which stays until it is collected. */
export interface KeptImage {
  key: string;
  /** The same on every machine. */
  name: string;
  /** What this data folder runs, whatever another builds. The last of the folders on an engine to let go removes the image. */
  ownTag: string;
  /** What the data folder files it under. */
  entry: string;
  logPath: string;
}

export function keptImage(engine: Engine, config: EngineSettings, key: string): KeptImage {
  const name = `${KEPT_IMAGES}:${key}`;
  const entry = `${engine.kind}-${key}`;
  const logPath = join(environmentsFolder(config), `${entry}.log`);
  return { key, name, ownTag: `${name}-${folderId(config)}`, entry, logPath };
}

/** Undefined for the name of a disposable image or a local environment. */
export const keyOf = (name: string): string | undefined =>
  name.startsWith(`${KEPT_IMAGES}:`) ? name.slice(KEPT_IMAGES.length + 1) : undefined;

/** The image that a version was verified in, if that was in a container. */
export const verifiedImage = (verified: VerifiedIn | undefined): string | undefined =>
  verified && keyOf(verified.environment) && verified.environment;
