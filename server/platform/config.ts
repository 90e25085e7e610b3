import { existsSync, readFileSync, realpathSync } from "node:fs";
import { availableParallelism, totalmem, userInfo } from "node:os";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import envPaths from "env-paths";
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { MEGABYTE, orElse, parseInput, platformSchema, Refusal } from "../engine/base";
import type { BaseImage, EngineSettings, Variables } from "../engine/ports";
import { type Cap, sandboxKindSchema } from "../engine/task";
import { Connections } from "./models/connections";
import { pricesOf } from "./models/prices";
import { type ConnectedModel, effortSchema, type Prices, providerAt, secretSchema, serviceUrlSchema } from "./rules";

const wholeBetween = (least: number, most: number): z.ZodType<number> =>
  z.coerce.number({ error: "must be a whole number" }).int().min(least).max(most);

const wholeNumber = (least: number, most: number, fallback: number): z.ZodType<number> =>
  wholeBetween(least, most).default(fallback);

/** One for each core, as far as the memory goes. Tests seldom use half of what they may. */
function jobsThatFit(memoryMb: number): number {
  const byMemory = Math.floor(
    Math.min(totalmem(), process.constrainedMemory() || Infinity) / ((memoryMb / 2) * MEGABYTE),
  );
  return Math.max(2, Math.min(availableParallelism(), byMemory, 64));
}

const notAnOption = z.string().regex(/^[^-\s]\S*$/, "must be a name, with no spaces");

function baseImagesIn(list: string | undefined): BaseImage[] {
  return (list?.split(",") ?? []).map((entry) => {
    const [, version, image = ""] = /^(?:(\d+(?:\.\d+)*)=)?(.*)/s.exec(entry.trim()) ?? [];
    return { version, image };
  });
}

const baseImages = z
  .string()
  .refine(
    (list) => baseImagesIn(list).every(({ image }) => /^[^-\s=][^\s=]*$/.test(image)),
    "must be a name, with no spaces, or a list such as 22=lab/node:22,lab/node:20",
  )
  .refine((list) => {
    const versions = baseImagesIn(list).map(({ version }) => version);
    return new Set(versions).size === versions.length;
  }, "names two images for one version, or two with no version");

const dollarAmount = z.coerce.number({ error: "must be a number of US dollars, such as 2.50" }).min(0).optional();

const longSecret = secretSchema.min(32, "must be at least 32 characters. `openssl rand -hex 32` makes one");

const siteUrl = serviceUrlSchema
  .refine((url) => /^\w+:\/\/[^/?#]+\/?$/.test(url), "must have no path, since Bugsmith is served at the root")
  .transform((url) => new URL(url).origin);

const redisUrl = z.url({ protocol: /^rediss?$/, error: "must be an address that starts with redis:// or rediss://" });

/** An engine would take a first part with no dot or port for an account on Docker Hub, and push there. */
const imageRegistry = z
  .string()
  .regex(
    /^\w[\w-]*((\.[\w-]+)+(:\d+)?|:\d+)(\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$/,
    "must be a host with a dot or a port, and perhaps a path, such as registry.example.org/lab",
  );

const networks = z
  .string()
  .transform((list) => list.split(",").map((entry) => entry.trim()))
  .pipe(
    z.array(z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], "must be an address, or a range like 10.0.0.0/8")),
  );

const logLevelSchema = z.enum(["debug", "info", "warn", "error", "silent"]);

const settingsSchema = z.object({
  BUGSMITH_DATA: z.string().optional(),
  BUGSMITH_PUBLIC_URL: siteUrl.optional(),
  BUGSMITH_TRUSTED_PROXIES: networks.optional(),
  BUGSMITH_REDIS_URL: redisUrl.optional(),
  BUGSMITH_SERVER_URL: siteUrl.optional(),
  BUGSMITH_LOG_LEVEL: z.string().toLowerCase().pipe(logLevelSchema).default("info"),
  BUGSMITH_WORKER_TOKEN: longSecret.optional(),
  BUGSMITH_RATE_LIMIT: wholeNumber(0, 1e9, 20_000),
  BUGSMITH_METRICS_TOKEN: longSecret.optional(),
  BUGSMITH_WEBHOOK_URL: serviceUrlSchema.optional(),
  BUGSMITH_WEBHOOK_SECRET: longSecret.optional(),
  BUGSMITH_SANDBOX: z.string().toLowerCase().pipe(sandboxKindSchema).optional(),
  BUGSMITH_NODE_IMAGE: baseImages.optional(),
  BUGSMITH_PYTHON_IMAGE: baseImages.optional(),
  BUGSMITH_JAVA_IMAGE: baseImages.optional(),
  BUGSMITH_RUST_IMAGE: baseImages.optional(),
  BUGSMITH_GO_IMAGE: baseImages.optional(),
  BUGSMITH_PLATFORM: platformSchema.optional(),
  BUGSMITH_IMAGE_REGISTRY: imageRegistry.optional(),
  BUGSMITH_BUILD_NETWORK: notAnOption.optional(),
  BUGSMITH_CA_BUNDLE: z.string().refine(existsSync, "names a file that does not exist").optional(),
  BUGSMITH_TEST_TIMEOUT: wholeNumber(1, 86_400, 120),
  BUGSMITH_PROBE_SECONDS: wholeNumber(1, 86_400, 300),
  BUGSMITH_PROBE: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["auto", "manual"]))
    .default("auto"),
  BUGSMITH_BUILD_TIMEOUT: wholeNumber(1, 86_400, 1800),
  BUGSMITH_MEMORY_MB: wholeNumber(64, 1_048_576, 4096),
  BUGSMITH_CONCURRENCY: wholeBetween(1, 64).optional(),
  BUGSMITH_DISK_BUDGET_GB: z.coerce.number({ error: "must be a number of gigabytes" }).min(0).default(50),
  BUGSMITH_LLM_BASE_URL: serviceUrlSchema.optional(),
  BUGSMITH_LLM_MODEL: z.string().trim().optional(),
  BUGSMITH_LLM_API_KEY: secretSchema.optional(),
  // Node's fetch gives up on a silent server after five minutes.
  BUGSMITH_LLM_TIMEOUT: wholeNumber(1, 300, 300),
  BUGSMITH_LLM_REPLY_TOKENS: wholeBetween(16, 200_000).optional(),
  BUGSMITH_LLM_EFFORT: z.string().toLowerCase().pipe(effortSchema).optional(),
  BUGSMITH_LLM_INPUT_PRICE: dollarAmount,
  BUGSMITH_LLM_OUTPUT_PRICE: dollarAmount,
  BUGSMITH_LLM_CACHED_PRICE: dollarAmount,
  BUGSMITH_LLM_JOB_CAP_USD: dollarAmount,
  BUGSMITH_LLM_DAY_CAP_USD: dollarAmount,
  BUGSMITH_LLM_JOB_CAP_TOKENS: wholeNumber(0, 1e12, 500_000),
  BUGSMITH_LLM_DAY_CAP_TOKENS: wholeNumber(0, 1e12, 10_000_000),
  BUGSMITH_REPAIR_ROUNDS: wholeNumber(0, 100, 5),
  BUGSMITH_REPAIR_MINUTES: wholeNumber(1, 1440, 60),
  BUGSMITH_REPAIR_TOKENS: wholeNumber(0, 1e12, 300_000),
  BUGSMITH_REPAIR_USD: dollarAmount,
  BUGSMITH_AUTOCODEROVER: z.string().optional(),
  BUGSMITH_AGENT_PYTHON: z.string().default("python3"),
  BUGSMITH_JUDGE_VOTES: wholeNumber(1, 9, 1),
  BUGSMITH_JUDGE_CHARACTERS: wholeNumber(1000, 1_000_000, 24_000),
});
type Settings = z.infer<typeof settingsSchema>;

/** These have the names that their services' own tools read. */
const servicesSchema = z.object({
  HF_ENDPOINT: serviceUrlSchema.default("https://huggingface.co"),
  HF_TOKEN: secretSchema.optional(),
  GITHUB_API_URL: serviceUrlSchema.default("https://api.github.com"),
  GITHUB_TOKEN: secretSchema.optional(),
});

const DEFAULT_CAP_USD = { job: 1, day: 10, repair: 0.5 };

// The test suite's, which nothing here reads.
const RESERVED = "BUGSMITH_CORPUS";

export interface Config extends EngineSettings {
  packageRoot: string;
  /** The version, with a hash of the code that it was built from. */
  build: string;
  /** Who the audit log and reviews name for commands, workers and solo use. */
  operator: string;
  /** The origin that a proxy serves Bugsmith at. */
  publicUrl: string | null;
  /** The addresses and ranges whose X-Forwarded-For is believed. */
  trustedProxies: string[];
  /** Turns on workers on other machines. */
  redisUrl: string | null;
  /** The server that such a worker works for. */
  serverUrl: string | null;
  workerToken: string | null;
  logLevel: z.infer<typeof logLevelSchema>;
  /** Every secret among the variables, which the log hides. */
  secrets: string[];
  /** Requests a minute from one account or address. 0 is no limit. */
  rateLimit: number;
  metricsToken: string | null;
  webhook: { url: string; secret: string } | null;
  testTimeoutSeconds: number;
  probe: { seconds: number; isAutomatic: boolean };
  concurrency: number;
  connections: Connections;
  /** They hold for every model. With no `replyTokens`, a reply gets as much room as it turns out to need. */
  calls: { silenceSeconds: number; replyTokens: number | null };
  caps: Record<"job" | "day", Cap>;
  repair: Budget;
  /** An installation of AutoCodeRover: its checkout, and the Python that has its requirements. */
  autoCodeRover: { folder: string; python: string } | null;
  judge: { votes: number; characters: number };
  github: { apiUrl: string };
  /** The Hugging Face Hub's address. */
  hubUrl: string;
  /** Each variable with the value in force, and no secret. */
  inForce: { name: string; value: string | null; is_set: boolean }[];
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

const isInside = (path: string, folder: string): boolean => (path + sep).startsWith(folder + sep);

function operatorName(): string {
  // A container's user may have no entry in /etc/passwd.
  return orElse(() => userInfo().username, "operator");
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

function buildOf(packageRoot: string): string {
  const { version } = manifest;
  const stamp = join(packageRoot, "dist", "build-id");
  return existsSync(stamp) ? `${version}+${readFileSync(stamp, "utf8")}` : version;
}

export interface RedisSettings {
  url: string;
  /** Installations with different tokens can share a Redis. */
  token: string;
  /** After an upgrade, what the earlier build left in Redis must not be read. */
  build: string;
}

/** Null on a single machine. */
export function fleetSettings({ redisUrl, workerToken, build }: Config): RedisSettings | null {
  if (redisUrl === null) return null;
  if (workerToken !== null) return { url: redisUrl, token: workerToken, build };
  throw new Refusal(
    "bad_input",
    "BUGSMITH_REDIS_URL needs BUGSMITH_WORKER_TOKEN, the same on the server and its workers. `openssl rand -hex 32` makes one.",
  );
}

const NEEDS_PRICES = "Costs and caps in dollars need both BUGSMITH_LLM_INPUT_PRICE and BUGSMITH_LLM_OUTPUT_PRICE";

function pricesIn(settings: Settings): Prices | null {
  const { BUGSMITH_LLM_INPUT_PRICE: input, BUGSMITH_LLM_OUTPUT_PRICE: output } = settings;
  const cached = settings.BUGSMITH_LLM_CACHED_PRICE;
  if (input !== undefined && output !== undefined) return { input, output, cached };
  if ((input ?? output ?? cached) === undefined) return null;
  throw new Refusal("bad_input", `${NEEDS_PRICES}.`);
}

function modelIn(settings: Settings): ConnectedModel | null {
  const { BUGSMITH_LLM_BASE_URL: url, BUGSMITH_LLM_MODEL: name, BUGSMITH_LLM_EFFORT: effort = null } = settings;
  const prices = pricesIn(settings);
  if (!url || !name) return null;
  const key = settings.BUGSMITH_LLM_API_KEY || null;
  const model = { provider: providerAt(url), url, key, name, id: name, effort, prices };
  const cap = settings.BUGSMITH_LLM_JOB_CAP_USD ?? settings.BUGSMITH_LLM_DAY_CAP_USD ?? settings.BUGSMITH_REPAIR_USD;
  if (cap === undefined || pricesOf(model)) return model;
  throw new Refusal("bad_input", `${NEEDS_PRICES}, since the table of prices doesn't have ${name}.`);
}

function autoCodeRoverIn({
  BUGSMITH_AUTOCODEROVER: folder,
  BUGSMITH_AGENT_PYTHON: python,
}: Settings): Config["autoCodeRover"] {
  return folder ? { folder: resolve(folder), python: python.includes(sep) ? resolve(python) : python } : null;
}

function webhookIn({ BUGSMITH_WEBHOOK_URL: url, BUGSMITH_WEBHOOK_SECRET: secret }: Settings): Config["webhook"] {
  if (!url) return null;
  if (secret) return { url, secret };
  throw new Refusal("bad_input", "BUGSMITH_WEBHOOK_URL needs BUGSMITH_WEBHOOK_SECRET, which signs what is sent.");
}

/** An address of Redis or of a webhook often holds its password. */
const isSecret = (name: string): boolean => /_(KEY|TOKEN|SECRET|REDIS_URL|WEBHOOK_URL)$/.test(name);

function withoutOwnSecrets(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !(name in settingsSchema.shape && isSecret(name))));
}

function secretsIn(values: Record<string, unknown>): string[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (!isSecret(name) || typeof value !== "string") return [];
    return name.endsWith("_URL") ? [value, percentDecoded(new URL(value).password)] : [value];
  });
}

function shownValue(name: string, value: unknown): string | null {
  if (value === undefined || value === null) return null;
  if (isSecret(name)) return "(hidden)";
  // Some endpoints take their key in the query.
  return name.endsWith("_URL") ? String(value).replace(/\?.*/, "?…") : String(value);
}

export function loadConfig(options: { packageRoot: string; data?: string; env?: Variables }): Config {
  const { packageRoot, env = process.env } = options;
  const given = Object.entries(env).filter(([name, value]) => /^BUGSMITH_/i.test(name) && value);
  const unknown = given.find(([name]) => !(name in settingsSchema.shape) && name !== RESERVED);
  if (unknown) {
    const known = Object.keys(settingsSchema.shape).join(", ");
    throw new Refusal("bad_input", `${unknown[0]} is not a setting. The settings are ${known}.`);
  }
  const settings = parseInput(settingsSchema, Object.fromEntries(given));
  const named = Object.keys(servicesSchema.shape).map((name) => [name, env[name] || undefined]);
  const services = parseInput(servicesSchema, Object.fromEntries(named));
  const capUsd = {
    job: settings.BUGSMITH_LLM_JOB_CAP_USD ?? DEFAULT_CAP_USD.job,
    day: settings.BUGSMITH_LLM_DAY_CAP_USD ?? DEFAULT_CAP_USD.day,
    repair: settings.BUGSMITH_REPAIR_USD ?? DEFAULT_CAP_USD.repair,
  };

  // A script's unset variable would otherwise mean the current folder.
  if (options.data === "") throw new Refusal("bad_input", "--data needs a folder.");
  const dataDir = realPath(
    resolve(options.data ?? settings.BUGSMITH_DATA ?? envPaths("bugsmith", { suffix: "" }).data),
  );
  if (packageRoot.split(sep).includes("node_modules") && isInside(dataDir, realPath(packageRoot))) {
    throw new Refusal("bad_input", `${dataDir} is inside the installed package, where an upgrade would delete it.`);
  }

  const extraCerts = env.NODE_EXTRA_CA_CERTS;
  const values: Record<string, unknown> = {
    ...settings,
    ...services,
    BUGSMITH_DATA: dataDir,
    BUGSMITH_LLM_JOB_CAP_USD: capUsd.job,
    BUGSMITH_LLM_DAY_CAP_USD: capUsd.day,
    BUGSMITH_REPAIR_USD: capUsd.repair,
  };
  return {
    packageRoot,
    build: buildOf(packageRoot),
    dataDir,
    operator: operatorName(),
    publicUrl: settings.BUGSMITH_PUBLIC_URL ?? null,
    trustedProxies: settings.BUGSMITH_TRUSTED_PROXIES ?? [],
    redisUrl: settings.BUGSMITH_REDIS_URL ?? null,
    serverUrl: settings.BUGSMITH_SERVER_URL ?? null,
    workerToken: settings.BUGSMITH_WORKER_TOKEN || null,
    logLevel: settings.BUGSMITH_LOG_LEVEL,
    secrets: secretsIn(values),
    rateLimit: settings.BUGSMITH_RATE_LIMIT,
    metricsToken: settings.BUGSMITH_METRICS_TOKEN ?? null,
    webhook: webhookIn(settings),
    sandbox: settings.BUGSMITH_SANDBOX ?? null,
    baseImages: {
      node: baseImagesIn(settings.BUGSMITH_NODE_IMAGE),
      python: baseImagesIn(settings.BUGSMITH_PYTHON_IMAGE),
      java: baseImagesIn(settings.BUGSMITH_JAVA_IMAGE),
      rust: baseImagesIn(settings.BUGSMITH_RUST_IMAGE),
      go: baseImagesIn(settings.BUGSMITH_GO_IMAGE),
    },
    platform: settings.BUGSMITH_PLATFORM ?? null,
    imageRegistry: settings.BUGSMITH_IMAGE_REGISTRY ?? null,
    buildNetwork: settings.BUGSMITH_BUILD_NETWORK ?? null,
    caBundle: settings.BUGSMITH_CA_BUNDLE ?? (extraCerts && existsSync(extraCerts) ? extraCerts : null),
    testTimeoutSeconds: settings.BUGSMITH_TEST_TIMEOUT,
    probe: { seconds: settings.BUGSMITH_PROBE_SECONDS, isAutomatic: settings.BUGSMITH_PROBE === "auto" },
    buildTimeoutSeconds: settings.BUGSMITH_BUILD_TIMEOUT,
    memoryMb: settings.BUGSMITH_MEMORY_MB,
    concurrency: settings.BUGSMITH_CONCURRENCY ?? jobsThatFit(settings.BUGSMITH_MEMORY_MB),
    diskBudgetBytes: Math.round(settings.BUGSMITH_DISK_BUDGET_GB * 1024 ** 3),
    connections: new Connections(dataDir, {
      model: modelIn(settings),
      githubToken: services.GITHUB_TOKEN || null,
      hubToken: services.HF_TOKEN || null,
    }),
    calls: { silenceSeconds: settings.BUGSMITH_LLM_TIMEOUT, replyTokens: settings.BUGSMITH_LLM_REPLY_TOKENS ?? null },
    caps: {
      job: { tokens: settings.BUGSMITH_LLM_JOB_CAP_TOKENS, usd: capUsd.job },
      day: { tokens: settings.BUGSMITH_LLM_DAY_CAP_TOKENS, usd: capUsd.day },
    },
    repair: {
      rounds: settings.BUGSMITH_REPAIR_ROUNDS,
      minutes: settings.BUGSMITH_REPAIR_MINUTES,
      tokens: settings.BUGSMITH_REPAIR_TOKENS,
      usd: capUsd.repair,
    },
    autoCodeRover: autoCodeRoverIn(settings),
    judge: { votes: settings.BUGSMITH_JUDGE_VOTES, characters: settings.BUGSMITH_JUDGE_CHARACTERS },
    github: { apiUrl: services.GITHUB_API_URL.replace(/\/+$/, "") },
    hubUrl: services.HF_ENDPOINT.replace(/\/+$/, ""),
    inForce: Object.keys({ ...settingsSchema.shape, ...servicesSchema.shape }).map((name) => ({
      name,
      value: shownValue(name, values[name]),
      is_set: Boolean(env[name] || (name === "BUGSMITH_DATA" && options.data)),
    })),
    hostEnv: withoutOwnPackage(withoutOwnSecrets(env), packageRoot),
  };
}

/** What the model may use on one attempt at one candidate. */
export interface Budget extends Cap {
  rounds: number;
  minutes: number;
}
