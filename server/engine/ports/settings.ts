import type { Platform } from "../base/platform";
import type { Language } from "../languages/recipe";
import type { SandboxKind } from "../task/test-results";

export type Variables = Record<string, string | undefined>;

/** An image that stands in for a toolchain's official one. With no version, it serves all that have none of their own. */
export interface BaseImage {
  version: string | undefined;
  image: string;
}

/** What the engine is told of the machine. It reads no environment of its own. */
export interface EngineSettings {
  dataDir: string;
  sandbox: SandboxKind | null;
  baseImages: Record<Language, BaseImage[]>;
  /** What images are built for. Null leaves it to the engine. */
  platform: Platform | null;
  /** Where workers share the images that they build. */
  imageRegistry: string | null;
  buildNetwork: string | null;
  caBundle: string | null;
  buildTimeoutSeconds: number;
  memoryMb: number;
  /** The room for images and local environments, which can be built again. */
  diskBudgetBytes: number;
  /** The environment for the machine's own tools: git, npm and the container client. Tests never see it. */
  hostEnv: Variables;
}
