import type { Platform } from "../base/platform";
import type { Language } from "../languages/recipe";
import type { Task } from "./task";

export interface ImageSpec {
  names: string[];
  /** It needs no local files. */
  dockerfile: string;
  language: Language;
  platform: Platform;
  /** The build argument that a base image from the settings is given to. */
  baseImageArgument: string;
}

export interface Images {
  /** Builds an image in the container engine, where it stays under its names. Throws CouldNotRun. */
  build(spec: ImageSpec, task: Task): Promise<void>;
}
