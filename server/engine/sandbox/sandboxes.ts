import { CouldNotRun, untilAborted } from "../base";
import { imageSetting, type Toolchain } from "../languages";
import type { EngineSettings, Sandboxes, VerifiedIn } from "../ports";
import type { SandboxStatus } from "../task/test-results";
import { containerSandbox } from "./container";
import { Engine, type ImageFacts, NoEngine, verifiedImage } from "./engine";
import { LocalSandbox } from "./local";

const PULL_MEMORY_MS = 60_000;

interface Pull {
  ended: Promise<void>;
  controller: AbortController;
  waiting: number;
}

/** A pull is shared by all who wait for it, and one that failed is not repeated for each of them. */
class SharedPulls {
  private readonly pulls = new Map<string, Pull>();

  /** The pull stops when the last of those who wait for it gives up. */
  async waitFor(engine: Engine, image: string, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    const key = `${engine.kind} ${image}`;
    const known = this.pulls.get(key);
    const pull = known && !known.controller.signal.aborted ? known : this.start(key, engine, image);
    pull.waiting++;
    try {
      await untilAborted(pull.ended, signal);
    } finally {
      if (--pull.waiting === 0 && signal?.aborted) pull.controller.abort();
    }
  }

  private start(key: string, engine: Engine, image: string): Pull {
    const controller = new AbortController();
    const forget = (): boolean => this.pulls.get(key) === pull && this.pulls.delete(key);
    const ended = engine.pull(image, controller.signal).finally(() => setTimeout(forget, PULL_MEMORY_MS).unref());
    const pull: Pull = { ended, controller, waiting: 0 };
    this.pulls.set(key, pull);
    return pull;
  }
}

export function createSandboxes(config: EngineSettings): Sandboxes {
  const chosen_by_setting = config.sandbox !== null;
  const engines = (["docker", "podman"] as const)
    .filter((kind) => !chosen_by_setting || config.sandbox === kind)
    .map((kind) => new Engine(kind, config));
  const pulls = new SharedPulls();
  const suits = (base?: ImageFacts | null): boolean => !!base && (config.platform ?? base.platform) === base.platform;

  /** Null if the engine has the image that it needs, and otherwise why it can't pull one. */
  async function whyUnfit(
    engine: Engine,
    base: string,
    kept?: string,
    signal?: AbortSignal,
  ): Promise<CouldNotRun | null> {
    try {
      if ((kept && (await engine.has(kept))) || suits(await engine.inspect(base))) return null;
    } catch (error) {
      await engine.requireAnswer();
      throw error;
    }
    try {
      await pulls.waitFor(engine, base, signal);
      return null;
    } catch (error) {
      if (signal?.aborted || !(error instanceof CouldNotRun)) throw error;
      return error;
    }
  }

  /** Local only where there is no engine at all. */
  async function status(toolchain: Toolchain, signal?: AbortSignal, verified?: VerifiedIn): Promise<SandboxStatus> {
    if (config.sandbox === "local") {
      return { kind: "local", ready: true, chosen_by_setting, detail: "BUGSMITH_SANDBOX is set to local." };
    }
    const obstacles: CouldNotRun[] = [];
    let present: Engine | undefined;
    const isTheirs = ({ kind }: Engine): number => Number(kind === verified?.sandbox);
    for (const engine of engines.toSorted((a, b) => isTheirs(b) - isTheirs(a))) {
      const { kind } = engine;
      const image = engine.baseImage(toolchain);
      try {
        const unfit = await whyUnfit(engine, image, verifiedImage(verified), signal);
        if (!unfit) return { kind, ready: true, chosen_by_setting, detail: `${kind} answers, and has ${image}.` };
        obstacles.push(unfit);
        present ??= engine;
      } catch (error) {
        if (signal?.aborted || !(error instanceof CouldNotRun)) throw error;
        // One that is slow or failing may hold the verified images, so the next doesn't stand in for it.
        if (!(error instanceof NoEngine)) return { kind, ready: false, chosen_by_setting, detail: error.message };
        obstacles.push(error);
      }
    }
    const telling = obstacles.filter((obstacle) => chosen_by_setting || obstacle.why !== "missing_tool");
    const detail = telling.map((obstacle) => obstacle.message.replace(/[^.?]$/, "$&.")).join(" ");
    const advice = present ? ` Name an image that it has in ${imageSetting(toolchain.language)}.` : "";
    return {
      kind: config.sandbox ?? present?.kind ?? "local",
      ready: !chosen_by_setting && !present,
      chosen_by_setting,
      detail: detail + advice || "Neither Docker nor Podman is installed.",
    };
  }

  return {
    status,
    async pick(toolchain, mayRunUnisolated, signal, verified) {
      const kept = verifiedImage(verified);
      const known = engines.find((each) =>
        kept ? each.recent(kept) : suits(each.recent(each.baseImage(toolchain))?.facts),
      );
      if (known) return containerSandbox(known);
      const { kind, ready, detail } = await status(toolchain, signal, verified);
      if (!ready) throw new CouldNotRun("engine_down", detail);
      const engine = engines.find((each) => each.kind === kind);
      if (engine) return containerSandbox(engine);
      if (kept && !chosen_by_setting) {
        const why = "This was verified in a container, and no engine is running. Start Docker or Podman.";
        throw new CouldNotRun("engine_down", `${why} ${detail}`);
      }
      if (mayRunUnisolated || chosen_by_setting) return new LocalSandbox(config);
      throw new CouldNotRun(
        "needs_opt_in",
        "There is no container engine, and this code would run unisolated on this machine. Start Docker or Podman, " +
          `or opt in on the Submit page or with BUGSMITH_SANDBOX=local. ${detail}`,
      );
    },
  };
}
