import { decodeUtf8, parseJson, Refusal, unixText } from "../../../engine/base";
import { refuse } from "./fields";
import type { RawRecord } from "./raw-record";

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
