import type { Recipe, Toolchain } from "../languages/recipe";
import type { BuildRecord, RunEnding, SandboxKind, SandboxStatus } from "../task/test-results";
import type { VersionContent } from "../task/version";
import type { Task } from "./task";

/** Where a version was verified. That image is used while it exists, whatever has become of its base image. */
export type VerifiedIn = Pick<BuildRecord, "sandbox" | "environment" | "built_on" | "platform">;

export interface EnvironmentSpec {
  recipe: Recipe;
  dockerfile: string;
  baseCommit: string;
  /** Its fixes share the package managers' caches. */
  repo: string;
  fixedAt: string;
  verifiedIn?: VerifiedIn;
  /** Builds under a name of its own, to be discarded. From scratch, it uses no cached layer or download. */
  disposable?: "from_scratch" | "with_cache";
  /** Writes the workspace's archive to this path. Not called when a build is reused. */
  fetchWorkspace(path: string): Promise<void>;
}

export interface Environment {
  name: string;
  builtOn: string;
  platform: string;
  reused: boolean;
  /** The log of the build that made it, also when it is reused. */
  log: string;
}

export interface RunRequest {
  /** Run by sh in a fresh copy of the workspace. */
  script: string;
  /** Put in `../io`. What the script leaves in `../io/out` comes back. */
  files: Record<string, string>;
  /** It counts from the script's start to its end. */
  timeoutSeconds: number;
}

export interface Execution {
  ending: Exclude<RunEnding, "did_not_apply">;
  log: string;
  outputs: Record<string, string | undefined>;
}

export const KITS = "/opt/bugsmith";

/** Programs that are installed once, with the Node or Python that they need, and lent to any environment's container. */
export interface Kit {
  /** A later kit of this name takes its place. */
  name: string;
  toolchain: { language: "node" | "python"; version: string };
  /** As npm or pip takes them. Their commands go into the kit's `bin`, beside its `node` or `python`. */
  packages: readonly string[];
  /** Folders of this machine, by their place in the kit, and a stamp that changes when they do. */
  copies?: { folders: Record<string, string>; stamp: string };
}

/** A running container of an environment, with no network, in which an agent works. */
export interface Shell {
  /** A program and its arguments. Given one more, it runs that in the workspace for at most so long. */
  command(seconds: number): string[];
  /** As `command`, for a program that reads standard input and has no limit but the container's. */
  attached(): string[];
  /** Ends all that runs in it, and leaves its files. Throws `CouldNotRun` if the engine has lost it. */
  endProcesses(): Promise<void>;
  /** What those programs need. */
  env: Record<string, string | undefined>;
  /** The patch of all that has changed since it opened. Null if the agent has made that impossible to tell. */
  changes(): Promise<string | null>;
  close(): Promise<void>;
}

/** Its methods throw CouldNotRun when the sandbox itself fails. */
export interface Sandbox {
  kind: SandboxKind;
  build(spec: EnvironmentSpec, task: Task): Promise<Environment>;
  run(environment: Environment, request: RunRequest, task: Task): Promise<Execution>;
  /** The version of the toolchain that this is built with, whatever its recipe asks for. Undefined where there is none. */
  toolchainVersion(spec: Pick<EnvironmentSpec, "recipe" | "dockerfile">, task: Task): Promise<string | undefined>;
  /** Gives the name under which a shell can borrow the kit. */
  installKit?(kit: Kit, environment: Environment, task: Task): Promise<string>;
  /**
   * Only a container can be kept from the network. It ends by itself after so long. `kits` are installed ones, by the
   * folder under `KITS` in which each appears, read-only.
   */
  openShell?(environment: Environment, seconds: number, kits?: Record<string, string>): Promise<Shell>;
  /** Removes a disposable environment. */
  discard(environment: Environment): Promise<void>;
}

/** What any machine needs in order to run a version's tests. */
export interface TestTarget {
  content: VersionContent;
  workspace_blob: string;
  may_run_unisolated: boolean;
  timeout_seconds: number;
  verified_in?: VerifiedIn;
}

export interface Bench {
  target: TestTarget;
  sandbox: Sandbox;
  environment: Environment;
  build: BuildRecord;
}

/** Both methods may pull a base image, which takes minutes unless the signal stops it. */
export interface Sandboxes {
  status(toolchain: Toolchain, signal?: AbortSignal): Promise<SandboxStatus>;
  /** The sandbox to use. Where an engine answers, it is never the local one. With none, code that isn't allowed to run unisolated is refused. */
  pick(
    toolchain: Toolchain,
    mayRunUnisolated: boolean,
    signal?: AbortSignal,
    verifiedIn?: VerifiedIn,
  ): Promise<Sandbox>;
}

export interface Failure {
  name: string;
  reason: string;
}

export interface Swept {
  removed: string[];
  /** The next sweep tries these again. */
  failed: Failure[];
}

export interface CollectOptions {
  dryRun?: boolean;
  /** The names of those that must stay. */
  irreplaceable?: readonly string[];
}

export interface CollectedImages {
  /** What this data folder's images and local environments take now, without their base images. */
  keptBytes: number;
  freedBytes: number;
  /** The part of what is kept that no budget removes. */
  irreplaceable: { count: number; bytes: number };
  removed: string[];
  failed: Failure[];
}

/** Neither method needs a database, or touches what a live process is using. */
export interface Housekeeping {
  /** Removes the containers, builds, disposable environments and temporary folders of dead processes. Never throws. */
  sweep(): Promise<Swept>;
  /** Removes this data folder's images and local environments, least recently used first, until the rest fit. */
  collectImages(budgetBytes: number, options?: CollectOptions): Promise<CollectedImages>;
}
