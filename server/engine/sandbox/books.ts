import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../base/hash";
import { createEmptyFile } from "../host/file-lock";
import type { EngineSettings } from "../ports/settings";

type DataFolder = Pick<EngineSettings, "dataDir">;

export const environmentsFolder = (config: DataFolder): string => join(config.dataDir, "environments");

/** Where a data folder notes what it has in the container engine, and when each environment was last used. */
export const booksFolder = (config: DataFolder): string => join(config.dataDir, "housekeeping");

/** A file's path there. */
export function inBooks(config: DataFolder, name = ""): string {
  mkdirSync(booksFolder(config), { recursive: true });
  return join(booksFolder(config), name);
}

/** Tells this data folder from others on the same engine. A copy of the folder gets another, so it owns nothing. */
export function folderId(config: DataFolder): string {
  const path = inBooks(config, "identity");
  createEmptyFile(path);
  const { ino, mtimeNs } = statSync(path, { bigint: true });
  return hashOf(`${ino} ${mtimeNs}`).slice(0, 10);
}
