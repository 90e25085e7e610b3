/** Logs, patches and archives, each named by the SHA-256 of its bytes. */
export interface BlobStore {
  put(content: string | Uint8Array): string;
  putFile(path: string): Promise<string>;
  has(hash: string): boolean;
  read(hash: string): Uint8Array;
  readText(hash: string): string;
  /** For content too large to hold in memory. */
  open(hash: string): Promise<Blob>;
  sizeOf(hash: string): number;
  /** The bytes from `start` up to `end`, which is within the blob. */
  readRange(hash: string, start: number, end: number): Promise<Uint8Array>;
  copyTo(hash: string, path: string): Promise<void>;
}
