import { Refusal } from "../../engine/base";
import type { Context } from "../../platform";
import { findVerification, findVersion, requiredTests } from "../../reproduce";
import { openErrata } from "../errata/open";
import { listMembers, listReleaseNames } from "../releases/read";
import { exportedBugs } from "../rules/exports/guard-export";
import type { GuardedBug } from "../rules/guard/bug";
import { carriedWorkspace } from "../rules/standalone/source-steps";

export interface ExportFile {
  name: string;
  bytes: Uint8Array;
}

export interface FoundBugs {
  tests_from: string;
  bugs: GuardedBug[];
  /** Every repository that has any. */
  repos: Set<string>;
}

const isSameRepo = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export function bugsOfRelease(context: Context, repo: string, release = listReleaseNames(context)[0]): FoundBugs {
  if (release === undefined) {
    throw new Refusal("not_found", "Nothing has been released in this data folder. Give a release's export (--from).");
  }
  const members = listMembers(context, release);
  // A new commit gets a new environment, so an old one that no longer builds is no obstacle.
  const doubts = openErrata(context).filter(({ fault }) => fault !== "does_not_build");
  const own = members.filter((member) => isSameRepo(member.repo, repo));
  const bugs = own.map(({ instance_id, title, version, verification_id }): GuardedBug => {
    const erratum = doubts.find((each) => each.version === version);
    if (erratum) {
      return {
        instance_id,
        title,
        cause: "erratum",
        reason: `Erratum ${erratum.id} is open, so its tests prove nothing.`,
      };
    }
    const { content, workspace_blob } = findVersion(context, version);
    const { finding } = findVerification(context, verification_id);
    return { content, workspace_blob, required: requiredTests(finding), failure: finding.match?.excerpt ?? null };
  });
  return { tests_from: release, bugs, repos: new Set(members.map((member) => member.repo)) };
}

export async function bugsOfExport({ blobs }: Context, repo: string, { name, bytes }: ExportFile): Promise<FoundBugs> {
  const found: FoundBugs = { tests_from: name, bugs: [], repos: new Set() };
  for await (const { instance_id, title, tests, ...row } of exportedBugs(name, bytes)) {
    found.repos.add(row.repo);
    if (!isSameRepo(row.repo, repo)) continue;
    if (!tests) {
      const reason = "This download leaves out its tests: it is sealed or agent-safe.";
      found.bugs.push({ instance_id, title, cause: "no_tests", reason });
      continue;
    }
    const { content, required, failure = null, test_patch, dockerfile } = tests;
    const workspace = carriedWorkspace(dockerfile);
    found.bugs.push({
      content: { ...content, test_patch_blob: blobs.put(test_patch) },
      required,
      failure,
      workspace_blob: workspace && blobs.put(workspace),
    });
  }
  return found;
}
