import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { extract, type ReadEntry } from "tar";
import { z } from "zod";
import { CouldNotRun, LIMITS, MEGABYTE, megabytes, notPublic, repoFromUrl, safeRepo } from "../base";
import { complaintIn, runProcess } from "../host";
import type { FetchedFix, Task, Variables } from "../ports";
import type { NpmRequest } from "../task/bug-request";
import { commitFolder, gitHistory, type Scratch } from "./git/history";
import { withoutNpmSettings } from "./npm-settings";

const metadataSchema = z.object({
  time: z.record(z.string(), z.unknown()).default({}),
  license: z.string().nullable().catch(null),
  repository: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).catch(""),
});

const CREDENTIALS = /_auth|_password|keyfile|^\s*key\s*=/i;

const packedSchema = z.object({ filename: z.string() });

/** What a command printed about its one package. */
type Npm = (command: "view" | "pack", spec: string) => Promise<unknown>;

/** From npm 12 on, `view` prints a list instead of an object, and `pack` an object by name instead of a list. */
function onlyPackageIn(command: "view" | "pack", output: string): unknown {
  const printed: object = JSON.parse(output);
  return command === "pack" || Array.isArray(printed) ? Object.values(printed)[0] : printed;
}

/** The npm client, so that the user's registry, proxy and credentials apply. */
function npmIn(folder: string, env: Variables, task: Task, isAnonymous: boolean): Npm {
  return async (command, spec) => {
    task.log(`$ npm ${command} ${spec}\n`);
    // The job is retried as a whole, and npm's own retries would hide an outage for over a minute.
    const args = [command, "--json", "--ignore-scripts", "--fetch-retries=0", "--fetch-timeout=120000", "--", spec];
    const result = await runProcess("npm", args, {
      cwd: folder,
      env,
      signal: task.signal,
      captureBytes: 64 * MEGABYTE,
    });
    const output = result.stdout.toString("utf8").trim();
    if (result.exitCode === 0 && output !== "") return onlyPackageIn(command, output);
    if (isAnonymous && /\bE40[134]\b/.test(result.log + output)) throw notPublic(spec);
    if (result.exitCode === 0 || /\b(E404|ETARGET)\b/.test(result.log + output)) {
      throw new CouldNotRun("bad_input", `The npm registry has no ${spec}.`);
    }
    throw new CouldNotRun(
      "network",
      `The npm registry could not be reached for ${spec}: ${complaintIn(result.log || output)}`,
    );
  };
}

async function unpack(tarball: string, folder: string): Promise<void> {
  let size = 0;
  await mkdir(folder);
  await extract({
    file: tarball,
    cwd: folder,
    strip: 1,
    preserveOwner: false,
    // Like npm itself, take plain files only.
    filter: (path, entry) => {
      size += entry.size;
      const isFile = (entry as ReadEntry).type.endsWith("File");
      return isFile && size <= LIMITS.unpackedPackageBytes && !path.toLowerCase().split("/").includes(".git");
    },
  });
  if (size > LIMITS.unpackedPackageBytes) {
    throw new CouldNotRun("bad_input", `The package unpacks to over ${megabytes(LIMITS.unpackedPackageBytes)}.`);
  }
}

async function commitRelease(npm: Npm, scratch: Scratch, spec: string, name: string): Promise<string> {
  const { filename } = packedSchema.parse(await npm("pack", spec));
  const files = join(scratch.folder, name);
  await unpack(join(scratch.folder, filename), files);
  return commitFolder(scratch, files, spec);
}

export async function fetchNpmFix(
  request: NpmRequest,
  scratch: Scratch,
  env: Variables,
  task: Task,
): Promise<FetchedFix> {
  const { package: name, buggy, fixed } = request;
  const isAnonymous = task.withholdsCredentials?.(`npm:${name}`) ?? false;
  const settings = isAnonymous ? await withoutNpmSettings(CREDENTIALS, env, scratch.folder) : env;
  const npm = npmIn(scratch.folder, settings, task, isAnonymous);
  const metadata = metadataSchema.parse(await npm("view", `${name}@${fixed}`));
  const published = z.iso.datetime({ offset: true }).safeParse(metadata.time[fixed]);
  if (!published.success) {
    throw new CouldNotRun(
      "unsupported",
      `The registry gives no date for ${name}@${fixed}, so nothing can be pinned to it.`,
    );
  }

  const before = await commitRelease(npm, scratch, `${name}@${buggy}`, "buggy");
  const after = await commitRelease(npm, scratch, `${name}@${fixed}`, "fixed");
  return {
    source: { kind: "npm", package: name, buggy, fixed, fix_commit: null },
    repo: repoFromUrl(metadata.repository) ?? safeRepo("npm", name),
    pull: null,
    fixedAt: new Date(published.data).toISOString(),
    licence: metadata.license,
    history: gitHistory(scratch, { before, after }),
  };
}
