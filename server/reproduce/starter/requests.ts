import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { BugRequest } from "../../engine/task";
import { STARTER_BUGS, type StarterBug } from "./catalogue";

/** A starter bug goes through the same pipeline as any other. Only its issue and test are bundled. */
export function starterRequest(bug: StarterBug, packageRoot: string): BugRequest {
  const read = (name: string): string =>
    readFileSync(join(packageRoot, "server", "reproduce", "starter", bug.slug, name), "utf8");
  const testName = `${bug.slug}.test.mjs`;
  return {
    source: { kind: "npm", package: bug.package, buggy: bug.buggy, fixed: bug.fixed, with: bug.with },
    issue: read("issue.md"),
    test: { name: testName, content: read(testName) },
    failure: bug.failure,
    only: [],
    hunks: bug.hunks,
    pull: bug.pull,
    fix_commit: bug.fixCommit,
    issue_url: `https://github.com/${bug.repo}/${bug.issue ? `issues/${bug.issue}` : `pull/${bug.pull}`}`,
    component: bug.component,
  };
}

export function findStarter(candidateId: string): StarterBug | undefined {
  return STARTER_BUGS.find((bug) => bug.slug === candidateId);
}
