import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { z } from "zod";
import { CouldNotRun, jsonIfAny, LIMITS, megabytes, messageOf, safeRepo, sha256 } from "../base";
import { fetchWhole, reasonOf, TimedOut } from "../host/http";
import { METADATA_FILE, normalisedName, parsePythonMetadata } from "../languages/python/metadata";
import type { FetchedFix, Task, Variables } from "../ports";
import { type PypiRequest, relativePath } from "../task/bug-request";
import { identifyLicence } from "../task/licence";
import { commitFolder, gitHistory, type Scratch } from "./git/history";

const TIMEOUT_SECONDS = 300;

const projectSchema = z.object({
  files: z.array(
    z.object({
      filename: z.string(),
      url: z.string(),
      hashes: z.object({ sha256: z.string().optional() }),
      "upload-time": z.iso.datetime({ offset: true }).nullable().catch(null),
    }),
  ),
});
type Wheel = z.infer<typeof projectSchema>["files"][number];

/** Null where there is no such thing. An index's address may hold a password, so errors name only its host. */
async function download(address: URL, accept: string, { signal }: Task): Promise<Buffer | null> {
  const url = new URL(address);
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  Object.assign(url, { username: "", password: "" });
  const unreachable = (cause: string): never => {
    throw new CouldNotRun("network", `The Python index at ${url.host} could not be reached: ${cause}.`);
  };
  const headers = { accept, ...(login && { authorization: `Basic ${login}` }) };
  const bounds = { seconds: TIMEOUT_SECONDS, maxBytes: LIMITS.wheelBytes, signal };
  const { ok, status, body } = await fetchWhole(url, { headers }, bounds).catch((error: unknown) =>
    unreachable(error instanceof TimedOut ? "it timed out" : reasonOf(error)),
  );
  if (status === 404) return null;
  if (!ok) unreachable(`it answered ${status}`);
  if (!body) throw new CouldNotRun("bad_input", `${url.pathname} is over ${megabytes(LIMITS.wheelBytes)}.`);
  return body;
}

async function listFiles(page: URL, name: string, task: Task): Promise<Wheel[]> {
  const listing = await download(page, "application/vnd.pypi.simple.v1+json", task);
  if (!listing) throw new CouldNotRun("bad_input", `The Python index has no ${name}.`);
  const project = projectSchema.safeParse(jsonIfAny(listing)).data;
  if (project) return project.files;
  throw new CouldNotRun(
    "unsupported",
    `The Python index at ${page.host} doesn't answer in JSON, so it gives no dates.`,
  );
}

function pureWheel(files: readonly Wheel[], name: string, version: string): Wheel {
  const ofVersion = files.filter(
    ({ filename }) => filename.includes(`-${version}-`) || filename.endsWith(`-${version}.tar.gz`),
  );
  if (ofVersion.length === 0) throw new CouldNotRun("bad_input", `The Python index has no ${name} ${version}.`);
  const wheel = ofVersion.find(({ filename }) => /py3-none-any\.whl$/.test(filename));
  if (wheel) return wheel;
  throw new CouldNotRun("unsupported", `${name} ${version} has no pure Python wheel. Use its git repository instead.`);
}

function filesIn(wheel: Uint8Array, filename: string): [string, Uint8Array][] {
  let size = 0;
  try {
    const files = unzipSync(wheel, {
      filter({ name, originalSize }) {
        size += originalSize;
        if (size > LIMITS.unpackedPackageBytes) throw new Error(`it is over ${megabytes(LIMITS.unpackedPackageBytes)}`);
        return !name.endsWith("/") && relativePath.safeParse(name.toLowerCase()).success;
      },
    });
    return Object.entries(files);
  } catch (error) {
    throw new CouldNotRun("bad_input", `${filename} can't be unpacked: ${messageOf(error)}.`);
  }
}

/** Writes the code and the metadata, and gives the licence that the wheel carries. */
async function unpack(wheel: Wheel, page: URL, folder: string, task: Task): Promise<string | null> {
  task.log(`Downloading ${wheel.filename}\n`);
  const bytes = await download(new URL(wheel.url, page), "*/*", task);
  if (!bytes || (wheel.hashes.sha256 && sha256(bytes) !== wheel.hashes.sha256)) {
    throw new CouldNotRun("network", `${wheel.filename} is missing, or doesn't have the hash that the index gives.`);
  }
  let licence: string | null = null;
  await mkdir(folder);
  for (const [path, content] of filesIn(bytes, wheel.filename)) {
    const ofMetadata = /^[^/]+\.dist-info\/(.*)/.exec(path)?.[1];
    if (/licen[cs]e/i.test(ofMetadata ?? "")) licence ??= identifyLicence(Buffer.from(content).toString("utf8"));
    if (ofMetadata !== undefined && ofMetadata !== "METADATA") continue;
    const target = join(folder, ofMetadata ? METADATA_FILE : path.replace(/^[^/]+\.data\/purelib\//, ""));
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, content);
  }
  return licence;
}

export async function fetchPypiFix(
  request: PypiRequest,
  scratch: Scratch,
  env: Variables,
  task: Task,
): Promise<FetchedFix> {
  const { package: name, buggy, fixed } = request;
  const index = env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || env.PIP_INDEX_URL || "https://pypi.org/simple";
  const page = new URL(`${index.replace(/\/+$/, "")}/${normalisedName(name)}/`);
  if (task.withholdsCredentials?.(`pypi:${name}`)) Object.assign(page, { username: "", password: "" });
  const files = await listFiles(page, name, task);
  const wheels = { buggy: pureWheel(files, name, buggy), fixed: pureWheel(files, name, fixed) };
  const published = wheels.fixed["upload-time"];
  if (!published)
    throw new CouldNotRun(
      "unsupported",
      `The index gives no date for ${name} ${fixed}, so nothing can be pinned to it.`,
    );

  const folders = { buggy: join(scratch.folder, "buggy"), fixed: join(scratch.folder, "fixed") };
  const carriedLicence = await unpack(wheels.buggy, page, folders.buggy, task);
  await unpack(wheels.fixed, page, folders.fixed, task);
  const history = gitHistory(scratch, {
    before: await commitFolder(scratch, folders.buggy, `${name}==${buggy}`),
    after: await commitFolder(scratch, folders.fixed, `${name}==${fixed}`),
  });
  const { repo, licence } = parsePythonMetadata(await history.read("after", METADATA_FILE));
  return {
    source: { kind: "pypi", package: name, buggy, fixed, fix_commit: null },
    repo: repo ?? safeRepo("pypi", name),
    pull: null,
    fixedAt: new Date(published).toISOString(),
    licence: carriedLicence ?? licence,
    history,
  };
}
