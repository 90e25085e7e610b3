import { existsSync, realpathSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { parseInput, Refusal } from "./domain/errors";
import type { Language } from "./domain/recipes/recipe";
import { type SandboxKind, sandboxKindSchema } from "./domain/test-results";

const wholeNumber = (least: number, most: number, fallback: number): z.ZodType<number> =>
  z.coerce.number({ error: "must be a whole number" }).int().min(least).max(most).default(fallback);

const notAnOption = z.string().regex(/^[^-\s]\S*$/, "must be a name, with no spaces");

const settingsSchema = z.object({
  BUGSMITH_DATA: z.string().optional(),
  BUGSMITH_SANDBOX: z.string().toLowerCase().pipe(sandboxKindSchema).optional(),
  BUGSMITH_NODE_IMAGE: notAnOption.optional(),
  BUGSMITH_PYTHON_IMAGE: notAnOption.optional(),
  BUGSMITH_BUILD_NETWORK: notAnOption.optional(),
  BUGSMITH_CA_BUNDLE: z.string().refine(existsSync, "names a file that does not exist").optional(),
  BUGSMITH_TEST_TIMEOUT: wholeNumber(1, 86_400, 120),
  BUGSMITH_BUILD_TIMEOUT: wholeNumber(1, 86_400, 1800),
  BUGSMITH_MEMORY_MB: wholeNumber(64, 1_048_576, 4096),
  BUGSMITH_CONCURRENCY: wholeNumber(1, 64, 2),
});

// Names that the public contract or the test suite reserves, and that nothing here reads.
const RESERVED = /^BUGSMITH_(LLM_(BASE_URL|MODEL|API_KEY)|REDIS_URL|CORPUS)$/;

export type Variables = Record<string, string | undefined>;

export interface Config {
  packageRoot: string;
  dataDir: string;
  /** Who the audit log and reviews name, while there are no accounts. */
  operator: string;
  sandbox: SandboxKind | null;
  baseImages: Partial<Record<Language, string>>;
  buildNetwork: string | null;
  caBundle: string | null;
  testTimeoutSeconds: number;
  buildTimeoutSeconds: number;
  memoryMb: number;
  concurrency: number;
  /** The environment for the machine's own tools: git, npm and the container client. Tests never see it. */
  hostEnv: Variables;
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

const isInside = (path: string, folder: string): boolean => (path + sep).startsWith(folder + sep);

function operatorName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return "operator";
  }
}

/** `npm start` adds Bugsmith's own packages and prefix to the environment, and other projects must not see them. */
function withoutOwnPackage(env: Variables, packageRoot: string): Variables {
  const fromNpmRun = /^(npm_(package_|lifecycle_|config_(local_prefix|prefix)$|command$)|INIT_CWD$|NODE_ENV$)/;
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => !isInside(folder, packageRoot));
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !fromNpmRun.test(name))),
    PATH: folders.join(delimiter),
  };
}

export function loadConfig(options: { packageRoot: string; data?: string; env?: Variables }): Config {
  const { packageRoot, env = process.env } = options;
  const given = Object.entries(env).filter(([name, value]) => name.startsWith("BUGSMITH_") && value);
  const unknown = given.find(([name]) => !(name in settingsSchema.shape) && !RESERVED.test(name));
  if (unknown) {
    const known = Object.keys(settingsSchema.shape).join(", ");
    throw new Refusal("bad_input", `${unknown[0]} is not a setting. The settings are ${known}.`);
  }
  const settings = parseInput(settingsSchema, Object.fromEntries(given));

  // A script's unset variable would otherwise mean the current folder.
  if (options.data === "") throw new Refusal("bad_input", "--data needs a folder.");
  const dataDir = realPath(
    resolve(options.data ?? settings.BUGSMITH_DATA ?? envPaths("bugsmith", { suffix: "" }).data),
  );
  if (packageRoot.split(sep).includes("node_modules") && isInside(dataDir, realPath(packageRoot))) {
    throw new Refusal("bad_input", `${dataDir} is inside the installed package, where an upgrade would delete it.`);
  }

  const extraCerts = env.NODE_EXTRA_CA_CERTS;
  return {
    packageRoot,
    dataDir,
    operator: operatorName(),
    sandbox: settings.BUGSMITH_SANDBOX ?? null,
    baseImages: { node: settings.BUGSMITH_NODE_IMAGE, python: settings.BUGSMITH_PYTHON_IMAGE },
    buildNetwork: settings.BUGSMITH_BUILD_NETWORK ?? null,
    caBundle: settings.BUGSMITH_CA_BUNDLE ?? (extraCerts && existsSync(extraCerts) ? extraCerts : null),
    testTimeoutSeconds: settings.BUGSMITH_TEST_TIMEOUT,
    buildTimeoutSeconds: settings.BUGSMITH_BUILD_TIMEOUT,
    memoryMb: settings.BUGSMITH_MEMORY_MB,
    concurrency: settings.BUGSMITH_CONCURRENCY,
    hostEnv: withoutOwnPackage(env, packageRoot),
  };
}
