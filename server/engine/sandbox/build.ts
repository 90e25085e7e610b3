import { createHash } from "node:crypto";
import { chmod, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { CouldNotRun } from "../base/errors";
import { complaintIn, type ProcessOptions, type ProcessResult, removeFolder, withTemporaryFolder } from "../host";
import { hasRunSteps, type Language, prefixRunSteps, startEachStage } from "../languages";
import type { Variables } from "../ports/settings";
import { type Engine, lostItsWay, outlastingRemovals, platformFlag } from "./engine";
import { markBuild, own } from "./leftovers";
import type { PackageCache } from "./package-cache";
import { inBooks } from "./usage";

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?-----END [A-Z ]*PRIVATE KEY-----/g;
const CA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"];

const JKS = { magic: 0xfeedfeed, version: 2, trustedCertificate: 2, password: "changeit", salt: "Mighty Aphrodite" };

function unsigned(bytes: number, value: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

/** The certificates as a Java key store. A JVM reads no PEM, and keytool would start once for each of them. */
function javaTrustStore(pem: string): Buffer {
  const text = (value: string): Buffer[] => [unsigned(2, value.length), Buffer.from(value)];
  const entries = Array.from(pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)/g), ([, base64 = ""], index) => {
    const certificate = Buffer.from(base64, "base64");
    const createdAt = Buffer.alloc(8);
    const heading = [unsigned(4, JKS.trustedCertificate), ...text(`ca${index}`), createdAt, ...text("X.509")];
    return Buffer.concat([...heading, unsigned(4, certificate.length), certificate]);
  });
  const store = Buffer.concat([...[JKS.magic, JKS.version, entries.length].map((n) => unsigned(4, n)), ...entries]);
  const password = Buffer.from(JKS.password, "utf16le").swap16();
  return Buffer.concat([store, createHash("sha1").update(password).update(JKS.salt).update(store).digest()]);
}

/** The usual roots and the bundle's, by file name. A bundle that was made for a server may also hold its key. */
async function certificateFiles(bundle: string, language: Language): Promise<Record<string, string | Buffer>> {
  const own = (await readFile(bundle, "utf8")).replace(PRIVATE_KEY, "");
  const pem = [...rootCertificates, own].join("\n");
  return { ca: pem, ...(language === "java" && { jks: javaTrustStore(pem) }) };
}

/** The shell command after which a step's tools trust the certificate files in this folder. */
function trustCertificates(folder: string, language: Language): string {
  const variables = [
    ...CA_VARIABLES.map((name) => `${name}=${folder}/ca`),
    ...(language === "java" ? [`JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djavax.net.ssl.trustStore=${folder}/jks"`] : []),
  ];
  return `export ${variables.join(" ")}`;
}

export const MAX_PROCESSES = 1024;
const DISK_PER_MEMORY = 4;

/**
 * No builder limits processes or disk, and BuildKit ignores `--memory`, so each step reads this script first.
 * Memory counts after two looks, as one may fall between a fork and its exec. Others write to the same disk, so its
 * growth only says when to add up the step's own files, and what they free is not set against it.
 * Only as process 1 is the shell sure to have a PID namespace of its own, and its traps keep it from becoming the command.
 */
const watchStep = (memoryMb: number, diskMb = DISK_PER_MEMORY * memoryMb): string => `[ $$ != 1 ] || {
  trap : EXIT
  trap 'exit 137' TERM
  (
    used() { set -- $(df -Pk / 2>/dev/null | tail -n 1); echo $(($3 + 0)); }
    began=$(date +%s.%N) looks=0 last=$(used) left=${diskMb * 1024}
    (
      stop() {
        echo "Stopped at the limit of $1."
        kill -s TERM 1
        while kill -s KILL -- -1; do sleep 0.2; done
        exit
      }
      sum() { total=0; while read -r each; do total=$((total + each)); done; echo $total; }
      while sleep 0.2; do
        set -- /proc/[0-9]*
        [ $# -le ${MAX_PROCESSES} ] || stop "${MAX_PROCESSES} processes"
        held=$(grep -hsE '^Rss(Anon|Shmem):' /proc/[0-9]*/status | tr -dc '0-9\\n' | sum)
        looks=$((held > ${memoryMb * 1024} ? looks + 1 : 0))
        [ $looks -lt 2 ] || stop "${memoryMb} MB of memory (BUGSMITH_MEMORY_MB)"
        now=$(used)
        left=$((now > last ? left - now + last : left)) last=$now
        [ $left -lt 0 ] || continue
        left=$((${diskMb * 1024} - $(find / -xdev -newerct @$began -printf '%k\\n' 2>/dev/null | sum)))
        [ $left -ge 0 ] || stop "${diskMb} MB of disk for a step (${DISK_PER_MEMORY} times BUGSMITH_MEMORY_MB)"
      done
    ) &
  )
}
`;

const SECRETS = "/run/secrets";
const COPIED = "bugsmith-lent";

export interface BuildRequest {
  dockerfile: string;
  language: Language;
  platform: string | null;
  args: readonly string[];
  cache?: PackageCache;
  /** Puts the files that the Dockerfile needs in this folder. */
  fillContext?(folder: string): Promise<void>;
}

type Builder = "podman" | "buildkit" | "legacy";
type Files = Record<string, string | Buffer>;

/** Docker's default builder, unless BuildKit is there to be asked for and certificates need its secrets. */
async function chooseBuilder(engine: Engine): Promise<{ builder: Builder; env: Variables }> {
  if (engine.kind === "podman") return { builder: "podman", env: {} };
  const wanted = engine.config.caBundle && !engine.config.hostEnv.DOCKER_BUILDKIT ? [{ DOCKER_BUILDKIT: "1" }] : [];
  for (const env of [...wanted, {}]) {
    const help = await engine.list(["build", "--help"], { mayFail: true, env });
    if (help.some((line) => line.includes("--secret"))) return { builder: "buildkit", env };
  }
  return { builder: "legacy", env: {} };
}

export const canMount = async (engine: Engine): Promise<boolean> => (await chooseBuilder(engine)).builder !== "legacy";

async function writeFiles(folder: string, files: Files): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
}

const CACHE = "/var/cache/bugsmith";

/** BuildKit keeps a cache itself, and collects it. Podman can mount a folder, unless it is in a virtual machine. */
async function cacheMount(
  engine: Engine,
  builder: Builder,
  cache: PackageCache | undefined,
): Promise<{ step: string[]; build: string[]; script: string }> {
  const isMounted = builder === "podman" && cache && !/[:,]/.test(cache.folder) && !(await engine.isRemote());
  if (!cache || (builder !== "buildkit" && !isMounted)) return { step: [], build: [], script: "" };
  // uv would warn at every install that it can't link from another file system.
  const variables = Object.entries({ ...cache.variablesFor(CACHE), UV_LINK_MODE: "copy" });
  return {
    step: isMounted ? [] : [`--mount=type=cache,id=bugsmith-${cache.name},target=${CACHE}`],
    build: isMounted ? [`--volume=${cache.folder}:${CACHE}:z`] : [],
    script: `export ${variables.map(([name, value]) => `${name}=${value}`).join(" ")}\n`,
  };
}

/** Gives each step its limits, the certificates and any cache. Gives the Dockerfile and the build's flags. */
async function equipSteps(
  engine: Engine,
  builder: Builder,
  { dockerfile, language, cache }: BuildRequest,
  folders: { context: string; secrets: string },
): Promise<[string, string[]]> {
  if (!hasRunSteps(dockerfile)) return [dockerfile, []];
  const { caBundle, memoryMb } = engine.config;
  const cached = await cacheMount(engine, builder, cache);
  const limits = watchStep(memoryMb) + cached.script;
  const lent: Files = { ...(caBundle && (await certificateFiles(caBundle, language))), limits };
  const readFrom = (folder: string): string =>
    [`. ${folder}/limits`, ...(caBundle ? [trustCertificates(folder, language)] : [])].join(" && ");

  if (builder === "legacy") {
    // It has no secrets, so the files are copied in, and whichever user the last stage ends as takes them out.
    await writeFiles(join(folders.context, COPIED, COPIED), lent);
    await chmod(join(folders.context, COPIED, COPIED), 0o777);
    const reading = prefixRunSteps(dockerfile, "", readFrom(`/${COPIED}`));
    return [`${startEachStage(reading, `COPY ${COPIED}/ /`)}\nRUN rm -f /${COPIED}/*\n`, []];
  }

  await writeFiles(folders.secrets, lent);
  const ids = Object.keys(lent);
  const mounts = [...ids.map((id) => `--mount=type=secret,id=${id},mode=0444`), ...cached.step].join(" ");
  return [
    prefixRunSteps(dockerfile, mounts, readFrom(SECRETS)),
    [...ids.flatMap((id) => ["--secret", `id=${id},src=${join(folders.secrets, id)}`]), ...cached.build],
  ];
}

/** However it ends, none of it is left running. */
async function callBuilder(
  engine: Engine,
  args: readonly string[],
  options: Partial<ProcessOptions>,
): Promise<ProcessResult> {
  if (engine.kind === "docker") return engine.call(["build", ...args], options);

  const build = own(engine, "build");
  const scratch = inBooks(engine.config, build.name);
  let result: ProcessResult | undefined;
  try {
    const mark = await markBuild(engine.config, build.name, scratch);
    result = await engine.call(["build", ...mark.args, ...args], { ...options, env: mark.env });
    return result;
  } finally {
    if (result?.exitCode === 0) await removeFolder(scratch).then(build.forget, build.remove);
    else await build.remove();
  }
}

/** Runs the engine's `build` within its limits. A failure that is the engine's own is thrown. */
export async function runBuild(
  engine: Engine,
  request: BuildRequest,
  { signal, onLog }: Pick<ProcessOptions, "signal" | "onLog">,
): Promise<ProcessResult> {
  const { config } = engine;
  const { builder, env } = await chooseBuilder(engine);
  const result = await withTemporaryFolder(async (folder) => {
    const context = join(folder, "context");
    await mkdir(context);
    await request.fillContext?.(context);
    const [dockerfile, lent] = await equipSteps(engine, builder, request, {
      context,
      secrets: join(folder, "secrets"),
    });
    await writeFile(join(context, "Dockerfile"), dockerfile);
    const args = [
      ...["--force-rm", ...platformFlag(request.platform)],
      ...(config.buildNetwork ? [`--network=${config.buildNetwork}`] : []),
      ...(builder === "buildkit" ? [] : [`--memory=${config.memoryMb}m`, `--memory-swap=${config.memoryMb}m`]),
      ...[...request.args, ...lent, context],
    ];
    const options = { env, signal, onLog, timeoutSeconds: config.buildTimeoutSeconds };
    return outlastingRemovals(() => callBuilder(engine, args, options));
  });
  if (result.exitCode === 0) return result;
  await engine.requireAnswer();
  const complaint = lostItsWay(result);
  if (complaint) throw new CouldNotRun("engine_down", complaintIn(complaint));
  return result;
}
