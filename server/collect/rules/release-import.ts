import { z } from "zod";
import { describeIssues, fetchableUrl, Refusal } from "../../engine/base";
import {
  type BugRequest,
  bugRequestSchema,
  type RequiredTests,
  type Source,
  type Suite,
  type VersionContent,
} from "../../engine/task";
import type { Row, Split } from "../../platform/rules";
import type { Passport } from "./passport";

export const releaseNameSchema = z
  .string()
  .trim()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, "must be up to 64 letters, digits, dots and dashes, such as v1 or 2026-03");

/** A row of a release that Bugsmith exported. An agent-safe one has only the release's name. */
export interface ReleaseRow {
  where: string;
  release: string;
  member: { row: Row; passport: Passport } | null;
}

export interface ImportedMember {
  version: string;
  content: VersionContent;
  split: Split;
  required: RequiredTests;
  suite?: Suite;
  platform?: string;
  /** The archive that came in its row, unchecked. */
  carried_blob: string | null;
}

/** A release that has been read and checked, and lacks only its workspaces. */
export interface ReleasePlan {
  name: string;
  sealed: boolean;
  imported_by: string;
  all_blob: string;
  train_blob: string;
  test_blob: string;
  members: ImportedMember[];
}

const REMOTE = /^(?:(?:https?|git|(?:git\+)?ssh):\/\/|\w[\w.-]*@\w[\w.-]*:)/i;

/** Where an imported version's code is fetched from. A file can never name a folder of this machine. */
export function originOf({ source, base_commit }: VersionContent, goldPatch: string): BugRequest["source"] {
  if (source.kind === "git" && !REMOTE.test(source.url ?? "")) {
    throw new Refusal("bad_input", "its code has no remote address, and its Dockerfile doesn't carry it");
  }
  const origin =
    source.kind === "git" ? { kind: "patch", repo: source.url, base: base_commit, patch: goldPatch } : source;
  const parsed = bugRequestSchema.shape.source.safeParse(origin);
  if (!parsed.success) throw new Refusal("bad_input", `its source's ${describeIssues(parsed.error.issues)}`);
  return parsed.data;
}

export const mustCarry = (source: Source): boolean => source.kind === "git" && fetchableUrl(source.url) === null;
