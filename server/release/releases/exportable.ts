import { mustCarry } from "../../collect/rules";
import { clip, LIMITS, MEGABYTE, megabytes, Refusal } from "../../engine/base";
import { findCollision } from "../../engine/runners";
import type { VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { findVersion, requiredTests, type Verification } from "../../reproduce";

interface Member {
  content: VersionContent;
  verification: Verification;
}

const MOST_NAMED = 5;

function carriedBytes(context: Context, { content, verification }: Member): number {
  return mustCarry(content.source)
    ? context.blobs.sizeOf(findVersion(context, verification.version).workspace_blob)
    : 0;
}

function obstaclesOf(context: Context, member: Member): string[] {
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
export function exportObstacle(context: Context, members: readonly Member[]): string | null {
  const obstacles = members.flatMap((member) => obstaclesOf(context, member));
  const more = obstacles.length > MOST_NAMED ? [`There are ${obstacles.length - MOST_NAMED} more such faults.`] : [];
  if (obstacles.length > 0) return [...obstacles.slice(0, MOST_NAMED), ...more].join(" ");
  const carried = members.reduce((sum, member) => sum + carriedBytes(context, member), 0);
  if (carried <= LIMITS.carriedPerReleaseBytes) return null;
  return (
    `The instances whose repositories have no URL would carry ${megabytes(carried)} of code, and a release's limit is ` +
    `${megabytes(LIMITS.carriedPerReleaseBytes)}. Reject some, or reproduce them from URLs.`
  );
}

export function requireExportable(context: Context, members: readonly Member[]): void {
  const obstacle = exportObstacle(context, members);
  if (obstacle) throw new Refusal("conflict", obstacle);
}
