import { findCandidate } from "../../collect";
import type { TestTarget } from "../../engine";
import { hashOf } from "../../engine/base";
import { timeLimitOf } from "../../engine/languages";
import type { VerifiedIn } from "../../engine/ports";
import { type BuildRecord, editedCode } from "../../engine/task";
import { allowsUnisolated, type Context } from "../../platform";
import { isStarterVersion } from "../candidates/read";
import { newestVerification, type Verification, type Version } from "../versions/evidence";

const verifiedIn = ({ sandbox, environment, built_on, platform }: BuildRecord): VerifiedIn => ({
  sandbox,
  environment,
  built_on,
  platform,
});

/** Without the operator's opt-in, only an unedited starter bug with its own gold or empty patch may run unisolated. */
export function targetOf(
  context: Context,
  { content, workspace_blob, candidate_id }: Pick<Version, "candidate_id" | "content" | "workspace_blob">,
  patch: "own" | "uploaded",
  verification: Pick<Verification, "build"> | null = newestVerification(context, hashOf(content)),
): TestTarget {
  const isTrusted =
    patch === "own" &&
    editedCode(content).length === 0 &&
    (findCandidate(context, candidate_id).origin === "starter" || isStarterVersion(context, hashOf(content)));
  return {
    content,
    workspace_blob,
    may_run_unisolated: isTrusted || allowsUnisolated(context),
    timeout_seconds: timeLimitOf(content.recipe, context.config.testTimeoutSeconds),
    ...(verification && { verified_in: verifiedIn(verification.build) }),
  };
}
