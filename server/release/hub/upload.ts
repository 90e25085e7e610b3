import { createWriteStream, openAsBlob } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { CouldNotRun, clip, messageOf } from "../../engine/base";
import { fetch, reasonOf, withTemporaryFolder } from "../../engine/host";
import type { Task } from "../../engine/ports";
import type { Config } from "../../platform";
import type { FolderEntry } from "../rules/exports/bytes";

export interface Upload {
  /** As `owner/name`. */
  dataset: string;
  /** It holds only for a dataset that has to be created. */
  isPrivate: boolean;
  title: string;
  files: AsyncIterable<FolderEntry>;
}

export type Hub = (upload: Upload, task: Task) => Promise<void>;

export const NO_HUB_TOKEN =
  "Pushing needs a Hugging Face token that may write. Set HF_TOKEN, or paste one on the release's page.";

const statusOf = (error: unknown): number | undefined => (error as { statusCode?: number }).statusCode;

async function upload(
  { connections, hubUrl }: Config,
  { dataset, isPrivate, title, files }: Upload,
  task: Task,
  folder: string,
): Promise<void> {
  const accessToken = connections.hubToken();
  if (!accessToken) throw new CouldNotRun("refused", NO_HUB_TOKEN);
  const operations = [];
  for await (const { path, bytes } of files) {
    task.step(`Writing ${path}`, 0.2);
    const written: string = join(folder, String(operations.length));
    await pipeline(bytes(), createWriteStream(written), { signal: task.signal });
    operations.push({ operation: "addOrUpdate" as const, path, content: await openAsBlob(written) });
  }

  const { commit, createRepo } = await import("@huggingface/hub");
  const send: typeof globalThis.fetch = (url, init) => fetch(String(url), { signal: task.signal, ...init });
  const hub = { repo: { type: "dataset" as const, name: dataset }, accessToken, hubUrl, fetch: send };
  task.step(`Uploading to ${dataset}`, 0.5);
  try {
    // It may be there already, and a token may write to it without being allowed to create any.
    const notCreated = await createRepo({ ...hub, private: isPrivate }).then(
      () => null,
      (error: unknown) => ([403, 409].includes(statusOf(error) ?? 0) ? error : Promise.reject(error)),
    );
    await commit({ ...hub, title, operations, abortSignal: task.signal }).catch((error: unknown) => {
      throw (statusOf(error) === 404 && notCreated) || error;
    });
  } catch (error) {
    task.signal.throwIfAborted();
    const status = statusOf(error);
    // The library adds the address, which for a large file is signed.
    const said = clip((status ? messageOf(error) : reasonOf(error)).replace(/\.? URL: .*/s, ""), 300).replaceAll(
      accessToken,
      "[redacted]",
    );
    const mayPass = status ? status >= 500 || status === 429 : accessToken.startsWith("hf_");
    throw new CouldNotRun(
      mayPass ? "network" : "refused",
      `The Hub did not take it${status ? ` (${status})` : ""}: ${said}`,
    );
  }
}

export const createHub =
  (config: Config): Hub =>
  (request, task) =>
    withTemporaryFolder((folder) => upload(config, request, task, folder));
