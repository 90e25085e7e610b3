export type Container = "zip" | "gzip" | "tar" | "parquet" | "other_archive" | "text";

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
