import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { CouldNotRun } from "../base/errors";
import { complaintIn, type ProcessOptions, type ProcessResult, runProcess } from "../host";
import { officialImage, type Toolchain } from "../languages";
import type { EngineSettings, Variables, VerifiedIn } from "../ports";
import { standInFor } from "./base-image";
import { environmentsFolder, folderId } from "./usage";

/** This machine's processor, as the engines name it. */
const PROCESSOR = process.arch === "x64" ? "amd64" : process.arch;

export const MACHINE_PLATFORM = `${process.platform}/${PROCESSOR}`;
export const NATIVE_PLATFORM = `linux/${PROCESSOR}`;

/** The flag for a pull, a build or a run. An engine needs none for the machine's own processor. */
export const platformFlag = (platform: string | null | undefined): string[] =>
  platform && platform !== NATIVE_PLATFORM ? [`--platform=${platform}`] : [];

const ANSWER_SECONDS = 30;
// Asking costs about a fifth of a short run, and every prediction of a submission would ask the same.
const REMEMBER_MS = 30_000;
const STORAGE_SECONDS = 300;
const LISTING_BYTES = 16 * 1024 * 1024;

const NO_SUCH_IMAGE = /no such image|image not known|failed to find image|invalid reference format/i;
const IS_THERE = /response from daemon|deadline exceeded|timed? ?out|database is locked|internal server error/i;

// Podman loses its way among its images while another process removes one.
const LOST_ITS_WAY = /^Error: (checking if (cached )?image|retrieving label for image|reading image).*/m;
// A listing of hundreds of images takes seconds, so while another process collects, most tries meet a removal.
const TRIES_WHEN_LOST = 30;
const LOST_PAUSE_MS = 500;

export const lostItsWay = ({ exitCode, log }: ProcessResult): string | undefined =>
  exitCode === 0 ? undefined : LOST_ITS_WAY.exec(log)?.[0];

/** Makes a call again for as long as a removal may be what made it fail. */
export async function outlastingRemovals(call: () => Promise<ProcessResult>): Promise<ProcessResult> {
  for (let tries = 1; ; tries++) {
    const result = await call();
    if (!lostItsWay(result) || tries === TRIES_WHEN_LOST) return result;
    await sleep(LOST_PAUSE_MS);
  }
}

export interface ImageFacts {
  id: string;
  /** Such as `linux/arm64`. */
  platform: string;
}

/** An engine that is not installed, or not running. One that is slow or fails is there, and so is not this. */
export class NoEngine extends CouldNotRun {}

/** The `docker` or `podman` client, and the engine behind it. */
export class Engine {
  private readonly seen = new LRUCache<string, { facts?: ImageFacts }>({ max: 1000, ttl: REMEMBER_MS });
  private remote?: boolean;

  constructor(
    readonly kind: "docker" | "podman",
    readonly config: EngineSettings,
  ) {}

  call(args: readonly string[], options: Partial<ProcessOptions> = {}): Promise<ProcessResult> {
    const env = { ...this.config.hostEnv, BUILDKIT_PROGRESS: "plain", ...options.env };
    return runProcess(this.kind, args, { timeoutSeconds: ANSWER_SECONDS, ...options, env });
  }

  private failure(command: string, result: ProcessResult): CouldNotRun {
    const why = result.stopped ? "it did not answer in time" : complaintIn(result.log);
    return new CouldNotRun("engine_down", `${this.kind} ${command} failed: ${why}`);
  }

  /** The lines that a command prints. */
  async list(
    args: readonly string[],
    { mayFail = false, env }: { mayFail?: boolean; env?: Variables } = {},
  ): Promise<string[]> {
    const result = await outlastingRemovals(() =>
      this.call(args, { env, captureBytes: LISTING_BYTES, timeoutSeconds: STORAGE_SECONDS }),
    );
    if (result.stopped || result.exitCode === null || (result.exitCode !== 0 && !mayFail))
      throw this.failure(args[0] ?? "", result);
    return result.stdout.toString("utf8").split("\n").filter(Boolean);
  }

  baseImage(toolchain: Toolchain): string {
    const official = officialImage(toolchain);
    return standInFor(this.config, toolchain.language, official) ?? official;
  }

  /** Whether Podman runs on another machine, as it does on a Mac. */
  async isRemote(): Promise<boolean> {
    this.remote ??= (await this.list(["info", "--format={{.Host.ServiceIsRemote}}"]))[0] !== "false";
    return this.remote;
  }

  /** Always asks the engine. Null only if it says that it has no such image. */
  async inspect(image: string): Promise<ImageFacts | null> {
    const format = "--format={{.Id}} {{.Os}}/{{.Architecture}}";
    const result = await this.call(["image", "inspect", format, image], { captureBytes: 1024 });
    const [id, platform] = result.stdout.toString("utf8").trim().split(" ");
    if (result.exitCode === 0 && id && platform) {
      this.seen.set(image, { facts: { id, platform } });
      return { id, platform };
    }
    this.seen.clear();
    if (result.stopped || !NO_SUCH_IMAGE.test(result.log)) throw this.failure("image inspect", result);
    return null;
  }

  /** What it said of an image a moment ago, if nothing has gone wrong since. */
  recent(image: string): { facts?: ImageFacts } | undefined {
    return this.seen.get(image);
  }

  /** Notes that it has just shown a volume, which `recent` then knows as it does an image. */
  remember(volume: string): void {
    this.seen.set(volume, {});
  }

  async facts(image: string): Promise<ImageFacts | null> {
    return this.recent(image)?.facts ?? this.inspect(image);
  }

  /** Whether it has this tag. One listing of its repository answers for all the images of a release. */
  async has(image: string): Promise<boolean> {
    if (this.recent(image)) return true;
    const listing = ["image", "ls", "--format={{.Repository}}:{{.Tag}}", image.replace(/:[^:]+$/, "")];
    const names = await this.list(listing);
    for (const name of names) this.seen.set(name, {});
    return names.includes(image);
  }

  /** Throws `NoEngine` only if the client is missing, or says by itself that it reaches no engine. */
  async requireAnswer(): Promise<void> {
    this.seen.clear();
    const result = await this.call(["info"], { captureBytes: 1024 * 1024 }).catch((error: unknown) => {
      throw error instanceof CouldNotRun ? new NoEngine(error.why, error.message) : error;
    });
    if (result.exitCode === 0) return;
    const why = result.stopped ? `no answer in ${ANSWER_SECONDS} s` : complaintIn(result.log);
    const message = `The ${this.kind} client is installed, but its engine doesn't answer: ${why}`;
    const isThere = result.exitCode === null || IS_THERE.test(result.log + result.stdout.toString("utf8"));
    throw isThere ? new CouldNotRun("engine_down", message) : new NoEngine("engine_down", message);
  }

  async pull(image: string, signal: AbortSignal): Promise<void> {
    const timeoutSeconds = this.config.buildTimeoutSeconds;
    const result = await this.call(["pull", "--quiet", ...platformFlag(this.config.platform), image], {
      timeoutSeconds,
      signal,
    });
    this.seen.delete(image);
    if (result.exitCode === 0) return;
    const wanted = this.config.platform ? `${image} for ${this.config.platform}` : image;
    const why = result.stopped ? `the pull took more than ${timeoutSeconds} s` : complaintIn(result.log);
    throw new CouldNotRun("engine_down", `${this.kind} answers, but can't get the base image ${wanted}: ${why}`);
  }

  async tag(image: string, name: string): Promise<void> {
    this.seen.delete(name);
    const result = await this.call(["tag", image, name]);
    if (result.exitCode !== 0) throw this.failure("tag", result);
  }

  /** Killed first, because Podman's removal would wait ten seconds for a polite stop. */
  async remove(container: string): Promise<void> {
    await this.call(["kill", container]);
    const result = await this.call(["rm", "--force", container], { timeoutSeconds: STORAGE_SECONDS });
    if (result.exitCode !== 0 && !/no such container/i.test(result.log)) throw this.failure("rm", result);
  }

  /** Removes a tag, and with the last one the image, unless a container has it. */
  async removeImage(name: string): Promise<void> {
    this.seen.delete(name);
    const result = await this.call(["rmi", name], { timeoutSeconds: STORAGE_SECONDS });
    if (result.exitCode !== 0 && !NO_SUCH_IMAGE.test(result.log)) throw this.failure("rmi", result);
  }
}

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

export function keptImage(engine: Engine, key: string): KeptImage {
  const name = `${KEPT_IMAGES}:${key}`;
  const entry = `${engine.kind}-${key}`;
  const logPath = join(environmentsFolder(engine.config), `${entry}.log`);
  return { key, name, ownTag: `${name}-${folderId(engine.config)}`, entry, logPath };
}

/** Undefined for the name of a disposable image or a local environment. */
export const keyOf = (name: string): string | undefined =>
  name.startsWith(`${KEPT_IMAGES}:`) ? name.slice(KEPT_IMAGES.length + 1) : undefined;

/** The image that a version was verified in, if that was in a container. */
export const verifiedImage = (verified: VerifiedIn | undefined): string | undefined =>
  verified && keyOf(verified.environment) && verified.environment;
