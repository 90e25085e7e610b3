import { decodeUtf8, LIMITS, megabytes, parseJson, Refusal, unixText } from "../../../engine/base";
import { refuse } from "./fields";
import type { RawRecord } from "./records";

type Container = "zip" | "gzip" | "tar" | "parquet" | "other_archive" | "text";

const SIGNATURES: [Container, RegExp][] = [
  ["zip", /^504b(?:0304|0506)/],
  ["gzip", /^1f8b/],
  ["parquet", /^50415231/],
  // 7-Zip, RAR, xz, bzip2 and Zstandard.
  ["other_archive", /^(?:377abcaf|526172211a|fd377a585a|425a683\d|28b52ffd)/],
  ["tar", /^.{514}7573746172(?:00|202000)/],
];

/** What a file is, by its first bytes. */
export function containerOf(bytes: Uint8Array): Container {
  const start = Buffer.from(bytes.subarray(0, 265)).toString("hex");
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0] ?? "text";
}

export const hasArchiveName = (name: string): boolean => /\.(?:zip|tar|tgz|gz|7z|rar|xz|bz2|zst)$/i.test(name);
export const hasDataName = (name: string): boolean => /\.(?:json|jsonl|ndjson|parquet)$/i.test(name);

export function refuseOverUnpackedLimit(bytes: number): void {
  if (bytes > LIMITS.importUnpackedBytes) refuse(`it unpacks to over ${megabytes(LIMITS.importUnpackedBytes)}`);
}

export interface FolderFile {
  name: string;
  bytes: Uint8Array;
}

/** A format in which the files of one folder make one record. */
export interface FolderFormat {
  matches(folderName: string, fileNames: readonly string[]): boolean;
  /** Whether a file of the folder is part of the record. */
  takes(fileName: string): boolean;
  read(folderName: string, files: readonly FolderFile[]): RawRecord;
}

export function onlyFile(files: readonly FolderFile[], pattern: RegExp): FolderFile | undefined {
  const [first, second] = files.filter(({ name }) => pattern.test(name));
  if (first && second) refuse(`it holds both ${first.name} and ${second.name}. Keep one`);
  return first;
}

export const textOf = ({ name, bytes }: FolderFile): string => unixText(decodeUtf8(bytes, name));

/** A log may be cut in the middle of a character. NULs go, since a key spaced out by them would not be found. */
export const logTextOf = ({ bytes }: FolderFile): string =>
  unixText(new TextDecoder().decode(bytes).replaceAll("\0", ""));

/** Reads a JSON file, with the file's name in any refusal. */
export function fromJsonFile<Result>(file: FolderFile, read: (value: unknown) => Result): Result {
  const text = decodeUtf8(file.bytes, file.name);
  try {
    return read(parseJson(text));
  } catch (error) {
    if (error instanceof Refusal) refuse(`${file.name}: ${error.message}`);
    throw error;
  }
}
