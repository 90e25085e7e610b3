import { spawnSync } from "node:child_process";
import { delimiter } from "node:path";
import { DEFAULT_TOOLCHAINS, officialImage } from "../../server/engine/languages/list";
import type { Language } from "../../server/engine/languages/recipe";
import type { Variables } from "./cli";

/** The tests use Podman, unless BUGSMITH_SANDBOX asks for Docker. */
export const ENGINE = process.env.BUGSMITH_SANDBOX === "docker" ? "docker" : "podman";

const baseImage = (language: Language): string =>
  process.env[`BUGSMITH_${language.toUpperCase()}_IMAGE`] || officialImage(DEFAULT_TOOLCHAINS[language]);

const addressVariables =
  ENGINE === "docker" ? ["DOCKER_HOST", "DOCKER_CONTEXT"] : ["CONTAINER_HOST", "CONTAINER_CONNECTION"];

/** Spread over `NO_ENGINE`, it gives a command that one engine back. */
export const WITH_ENGINE: Variables = {
  ...Object.fromEntries(
    [...addressVariables, "BUGSMITH_BUILD_NETWORK", "BUGSMITH_CA_BUNDLE"].map((name) => [name, process.env[name]]),
  ),
  BUGSMITH_SANDBOX: ENGINE,
  BUGSMITH_NODE_IMAGE: baseImage("node"),
  BUGSMITH_PYTHON_IMAGE: baseImage("python"),
  BUGSMITH_JAVA_IMAGE: baseImage("java"),
  BUGSMITH_RUST_IMAGE: baseImage("rust"),
  BUGSMITH_GO_IMAGE: baseImage("go"),
};

export function askEngine(...args: string[]): { ok: boolean; output: string } {
  const { status, stdout } = spawnSync(ENGINE, args, { encoding: "utf8" });
  return { ok: status === 0, output: stdout?.trim() ?? "" };
}

/** Why a container can't be had for this language, or null. No test ever pulls an image. */
export function missingEngine(language: Language): string | null {
  return askEngine("image", "inspect", baseImage(language)).ok
    ? null
    : `needs ${ENGINE} with the image ${baseImage(language)} (BUGSMITH_SANDBOX chooses the engine)`;
}

export function missingPython(): string | null {
  return spawnSync("python3", ["-c", "import ensurepip, venv"]).status === 0 ? null : "needs python3 with venv";
}

/** Skips a test and says why, or fails it where TEST_NO_SKIPS promises that nothing is missing. */
export function skipIfMissing(test: { skip(note: string): void }, missing: string | null): void {
  if (missing === null) return;
  if (process.env.TEST_NO_SKIPS) throw new Error(`TEST_NO_SKIPS is set, and this test ${missing}.`);
  test.skip(missing);
}

/** The Docker Engine that `.ci/docker.sh` runs. Its own client comes first on `PATH`, and has BuildKit but not by default. */
export const WITH_DOCKER: Variables = {
  ...WITH_ENGINE,
  BUGSMITH_SANDBOX: "docker",
  DOCKER_HOST: process.env.TEST_DOCKER_HOST,
  DOCKER_BUILDKIT: undefined,
  PATH: process.env.TEST_DOCKER_PATH + delimiter + process.env.PATH,
};

export const missingDocker = (): string | null =>
  process.env.TEST_DOCKER_HOST ? null : "needs the Docker Engine that .ci/docker.sh starts";

/** The containers of an environment, which start from a data folder's own tag of it. */
export function containersOf(environment: string): string[] {
  const lines = askEngine("ps", "--all", "--format={{.ID}} {{.Image}}").output.split("\n");
  return lines.flatMap((line) => (line.includes(` ${environment}`) ? line.split(" ", 1) : []));
}
