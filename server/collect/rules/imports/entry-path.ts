import { LIMITS } from "../../../engine/base";

const LONGEST_PATH = 4096;

export const isPassedOver = (name: string): boolean =>
  name.startsWith(".") || name === "node_modules" || name === "__MACOSX";

/** The folders and name of an entry of an archive or an upload, or why it isn't taken. */
export function entryPath(name: string): { parts: string[] } | { problem: string } {
  if (name.length > LONGEST_PATH) return { problem: "its path is too long" };
  if (/^(?:[/\\]|[a-z]:)/i.test(name)) return { problem: "its path is absolute" };
  const parts = name.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  if (parts.includes("..")) return { problem: "its path leads out of its folder" };
  if (name.includes("\0")) return { problem: "its name holds a NUL" };
  if (parts.length > LIMITS.importDepth + 1) return { problem: `it is more than ${LIMITS.importDepth} folders deep` };
  return { parts };
}
