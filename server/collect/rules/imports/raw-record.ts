import { LIMITS, megabytes } from "../../../engine/base";
import { pathsInPatch, repairPatch } from "../../../engine/patch";
import type { Claims, ImportedRecord, ImportFormat } from "../imported";
import type { Fix, Lead, ReportedIssue } from "../lead";
import { issueUrl, pullUrl, refuse } from "./fields";

/** What a format's reader found, before it is tidied and redacted. */
export interface RawRecord extends Pick<Lead, "repo" | "issues" | "fix">, Partial<Pick<Lead, "linked_pulls" | "test">> {
  format: ImportFormat;
  claims?: Partial<Omit<Claims, "facts">>;
  facts?: Record<string, string | undefined>;
  files?: ImportedRecord["files"];
  /** Keys that the record itself gives away. */
  secrets?: string[];
}

export function refuseOver(limit: number, what: string, text: string): void {
  if (Buffer.byteLength(text) > limit) refuse(`${what} is over ${megabytes(limit)}`);
}

/** An issue of which only the number is known. Without one, the pull request stands in. */
export function bareIssue(repo: string, number: number | null, pull: number | null = null): ReportedIssue {
  const standIn = pull === null ? null : pullUrl(repo, pull);
  return {
    number,
    url: number === null ? standIn : issueUrl(repo, number),
    title: null,
    body: "",
    labels: [],
    closed_at: null,
  };
}

export function bareFix(repo: string, pull: number | null): Fix {
  return {
    pull,
    title: null,
    url: pull === null ? null : pullUrl(repo, pull),
    commit: null,
    base_commit: null,
    merge_method: null,
    fixed_at: null,
    paths: [],
    notes: [],
    patch: null,
  };
}

/** Patches, by what to call each, repaired and joined. */
export function joinPatches(patches: Record<string, string | undefined>): Pick<Fix, "patch" | "paths" | "notes"> {
  const parts = Object.entries(patches).map(([name, text = ""]) => {
    refuseOver(LIMITS.patchBytes, name, text);
    const { patch, repairs } = repairPatch(text);
    const paths = pathsInPatch(patch);
    if (/^[^\n]*\r--- /.test(patch)) refuse(`${name} has CR alone for line ends. Save it with LF`);
    if (/\n\+\+\+ b\/[^\n]*\r\n/.test(patch)) repairs.push("The patch has mixed line ends, so it may not apply.");
    if (patch !== "" && paths.length === 0) refuse(`${name} is not a diff: it names no file`);
    return { patch, repairs, paths };
  });
  const patch = parts.map((part) => part.patch).join("");
  refuseOver(LIMITS.patchBytes, "the patch with its tests", patch);
  return {
    patch: patch || null,
    paths: [...new Set(parts.flatMap(({ paths }) => paths))],
    notes: [...new Set(parts.flatMap(({ repairs }) => repairs))],
  };
}
