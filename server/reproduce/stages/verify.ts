import { z } from "zod";
import { findCandidate } from "../../collect";
import { dividePatch, listSuiteFiles, narrow, reread, type TestTarget, verify, workOutSuite } from "../../engine";
import { hashOf, pick } from "../../engine/base";
import { timeLimitOf } from "../../engine/languages";
import { editedCode, NO_SUITE } from "../../engine/task";
import {
  allowsUnisolated,
  BATCH,
  type Context,
  candidateOfBatch,
  defineStage,
  type Job,
  loadPrompt,
  PRIORITY,
  type Stage,
} from "../../platform";
import { getCandidateRequest, isStarterVersion } from "../candidates/read";
import { catchUpOnIssue, lacksStatement } from "../mined/queue";
import { endRound, mayAskModel, queueVerification, roundVerifiedBy } from "../rounds/advance";
import { knownUnusable } from "../rounds/neighbours";
import { newestRound } from "../rounds/record";
import { endingOf } from "../rules/round";
import {
  findVerification,
  findVersion,
  newestVerification,
  queueSuite,
  recordSuite,
  type Verification,
  type Version,
} from "../versions/evidence";
import {
  findNarrowing,
  queueNarrowing,
  readToNarrow,
  recordNarrowing,
  recordVerification,
  verifiedAlike,
} from "../versions/record";
import { candidateLink } from "./assemble";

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
    ...(verification && { verified_in: pick(verification.build, "sandbox", "environment", "built_on", "platform") }),
  };
}

/** A repository's fix stays gold as its authors wrote it. What the tests need of it is found afterwards, for the curator. */
function narrowForCurator(context: Context, { title }: Job, { candidate_id, content, workspace_blob }: Version): void {
  const { gold_patch_blob: start_patch_blob, source } = content;
  if (source.kind !== "git" || findNarrowing(context, content)) return;
  const isDeclined =
    findCandidate(context, candidate_id).request_blob && getCandidateRequest(context, candidate_id).narrow === false;
  if (isDeclined || dividePatch(context.blobs.readText(start_patch_blob)).changes.length < 2) return;
  const job = { batch: BATCH.narrowing(candidate_id), title };
  queueNarrowing(context, job, { candidate_id, content, workspace_blob, start_patch_blob });
}

export const narrowStage: Stage<"narrow", { json_blob: string }> = defineStage({
  kind: "narrow",
  label: "Narrow",
  needs: ["sandbox"],
  priority: PRIORITY.kept + 3,
  subject: z.object({ json_blob: z.string() }),
  link: candidateLink,
  prepare(context, job) {
    const toNarrow = readToNarrow(context, job.subject);
    return {
      target: targetOf(context, toNarrow, "own"),
      start_patch_blob: toNarrow.start_patch_blob,
      verifies_next: job.batch === BATCH.candidate(toNarrow.candidate_id),
    };
  },
  run: narrow,
  commit(context, job, narrowing) {
    const draft = readToNarrow(context, job.subject);
    if (narrowing) recordNarrowing(context, draft.content, job.id, narrowing);
    if (job.batch === BATCH.candidate(draft.candidate_id)) queueVerification(context, job, draft, narrowing);
  },
});

export const verifyStage: Stage<"verify", string> = defineStage({
  kind: "verify",
  label: "Verify",
  needs: ["sandbox", "model"],
  priority: PRIORITY.single,
  subject: z.string(),
  link: candidateLink,
  prepare(context, job) {
    const version = findVersion(context, job.subject);
    const match = newestVerification(context, version.hash)?.finding.match;
    const asks = mayAskModel(context, version.candidate_id);
    const alike = verifiedAlike(context, version);
    return {
      target: targetOf(context, version, "own"),
      // A model revises a failed draft, and a history has many that fail.
      screens: asks || findCandidate(context, version.candidate_id).origin === "mined",
      earlier_match: match?.call_id ? match : null,
      alike: alike && pick(alike, "version", "build", "runs", "finding", "suite"),
      match_prompt: asks ? loadPrompt("failure-match", context.config.packageRoot) : null,
    };
  },
  async run({ alike, ...input }, ports, task) {
    const verified = await (alike
      ? reread(input.target.content, alike, input, ports, task)
      : verify(input, ports, task));
    const isVerified = "finding" in verified && verified.finding.state === "verified";
    if (isVerified && alike?.suite) return { verified, suite: alike.suite };
    return { verified, suite: isVerified && (await listSuiteFiles(input.target, ports)).length > 0 ? null : NO_SUITE };
  },
  commit(context, job, { verified, suite }) {
    const version = findVersion(context, job.subject);
    const { attempt, round } = roundVerifiedBy(context, job, candidateOfBatch(job.batch), version);
    if ("outcome" in verified) return endRound(context, job, attempt, round, verified);
    const { fails_to_load, ...evidence } = verified;
    const { finding, build } = evidence;
    const verification_id = recordVerification(context, { version: job.subject, job_id: job.id, ...evidence, suite });
    const ending = {
      ...endingOf(finding),
      verification_id,
      sandbox: build.sandbox,
      seen: { tests: finding.tests, fails_to_load },
    };
    const failure = endRound(context, job, attempt, round, ending);
    // A fuller install may have taken this version's place.
    const isLast = newestRound(context, attempt.candidate_id)?.id === round.id;
    // Many a mined fix never gets a statement, so the costly rest waits for one.
    if (isLast && finding.state === "verified" && !lacksStatement(context, version)) {
      if (!suite) queueSuite(context, verification_id, job);
      narrowForCurator(context, job, version);
    }
    if (isLast) context.later.assessFairness(context, version.instance_id);
    catchUpOnIssue(context, version.candidate_id);
    return failure;
  },
});

export const suiteStageThen = (advance: (context: Context, batch: string) => void): Stage<"suite", number> =>
  defineStage({
    kind: "suite",
    label: "Suite",
    needs: ["sandbox"],
    priority: PRIORITY.single,
    subject: z.int(),
    link: (job) =>
      job.batch.startsWith(BATCH.publication("")) ? { noun: "releases", url: "/releases" } : candidateLink(job),
    prepare(context, job) {
      const verification = findVerification(context, job.subject);
      const version = findVersion(context, verification.version);
      return {
        target: targetOf(context, version, "own"),
        own_tests: verification.finding.tests.map(({ id }) => id),
        known_unusable: knownUnusable(context, version.content, verification),
      };
    },
    run: workOutSuite,
    commit(context, job, found) {
      recordSuite(context, job.subject, job.id, found);
      context.later.assessFairness(
        context,
        findVersion(context, findVerification(context, job.subject).version).instance_id,
      );
      advance(context, job.batch);
    },
  });
