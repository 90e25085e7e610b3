import { hashOf } from "../../domain/hash";
import type { BuildRecord } from "../../domain/test-results";
import { editedCode } from "../../domain/editing/parts";
import { timeLimitOf } from "../../engine/languages/recipe";
import type { VerifiedIn } from "../../ports/sandbox";
import { findCandidate, isStarterVersion } from "../../services/candidates/read";
import type { Context } from "../../services/context";
import { newestVerification, type Verification, type Version } from "../../services/instances/evidence";
import { allowsUnisolated } from "../../services/system/opt-in";
import type { TestTarget } from "../../stages/run-tests";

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
