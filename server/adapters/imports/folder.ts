import type { Rejection } from "../../domain/imported";

export interface SourceFile {
  name: string;
  where: string;
  size: number;
  read(): Promise<Uint8Array>;
}

/** The files directly in one folder, whether it is on disk, in an archive or in an upload. */
export interface Folder {
  /** Empty at the top of an archive or an upload. */
  name: string;
  where: string;
  files: SourceFile[];
}

export type Listing = Iterable<Folder | Rejection> | AsyncIterable<Folder | Rejection>;

export const LINK_NOT_FOLLOWED = "it is a link, and links aren't followed";
export const NOT_A_FILE = "it is not an ordinary file";

/** By code unit, so that the order is the same in every locale. */
export const byName = (a: { name: string }, b: { name: string }): number =>
  Number(a.name > b.name) - Number(a.name < b.name);
