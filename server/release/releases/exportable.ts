import { mustCarry } from "../../collect/rules";
import { clip, LIMITS, MEGABYTE, megabytes } from "../../engine/base";
import { findCollision } from "../../engine/runners";
import type { VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { findVersion, requiredTests, type Verification } from "../../reproduce";

const MOST_NAMED = 5;

/** Gives the first few sentences, and counts the rest. */
export function tellFaults(faults: readonly string[]): string {
  const more = faults.length > MOST_NAMED ? [`There are ${faults.length - MOST_NAMED} more such faults.`] : [];
  return [...faults.slice(0, MOST_NAMED), ...more].join(" ");
}

export interface Approved {
  content: VersionContent;
  verification: Verification;
}

function carriedBytes(context: Context, { content, verification }: Approved): number {
  return mustCarry(content.source)
    ? context.blobs.sizeOf(findVersion(context, verification.version).workspace_blob)
    : 0;
}

function obstaclesOf(context: Context, member: Approved): string[] {
  const { instance_id } = member.content;
  const { finding } = member.verification;
  const { failToPass, passToPass } = requiredTests(finding);
  const everyTest = finding.tests.map(({ id }) => id);
  const alike = findCollision([...failToPass, ...passToPass], everyTest)?.map((id) => JSON.stringify(clip(id, 500)));
  const bytes = carriedBytes(context, member);
  return [
    alike &&
      `${instance_id} has two tests that SWE-bench would take for one: ${alike.join(" and ")}. Rename one, or reject it.`,
    bytes > LIMITS.carriedWorkspaceBytes &&
      `${instance_id} comes from a repository with no URL, so its exported Dockerfile has to carry its code. That is ` +
        `${(bytes / MEGABYTE).toFixed(1)} MB packed, and the limit is ${megabytes(LIMITS.carriedWorkspaceBytes)}. ` +
        "Reject it, or reproduce it from a URL.",
  ].filter((each) => typeof each === "string");
}

/** Why these instances could not be run from a download, or null. */
export function exportObstacle(context: Context, members: readonly Approved[]): string | null {
  const obstacles = members.flatMap((member) => obstaclesOf(context, member));
  if (obstacles.length > 0) return tellFaults(obstacles);
  const carried = members.reduce((sum, member) => sum + carriedBytes(context, member), 0);
  if (carried <= LIMITS.carriedPerReleaseBytes) return null;
  return (
    `The instances whose repositories have no URL would carry ${megabytes(carried)} of code, and a release's limit is ` +
    `${megabytes(LIMITS.carriedPerReleaseBytes)}. Reject some, or reproduce them from URLs.`
  );
}
