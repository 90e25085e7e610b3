import { createReadStream } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { decodeUtf8, megabytes, messageOf, Refusal } from "../../engine/base";
import { splitSchema } from "../rules/states";

export const splitOption = (): Option =>
  new Option("--split <split>", "default: the whole release").choices(splitSchema.options);

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** For a path that may be left out, where a script's unset variable would otherwise pass for that. */
export function notEmpty(text: string): string {
  if (text === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Reads a file or pipe that the user named, and no more of it than the limit. */
export async function readUserFile(path: string, limit: number): Promise<Buffer> {
  const chunks = await createReadStream(path, { end: limit })
    .toArray()
    .catch((error: NodeJS.ErrnoException) => {
      const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[error.code ?? ""] ?? messageOf(error);
      throw new Refusal("bad_input", `${path} can't be read: ${cause}.`);
    });
  const bytes = Buffer.concat(chunks);
  if (bytes.length > limit) throw new Refusal("bad_input", `${path} is over the limit of ${megabytes(limit)}.`);
  return bytes;
}

export async function readUserText(path: string, limit: number): Promise<string> {
  return decodeUtf8(await readUserFile(path, limit), path);
}
