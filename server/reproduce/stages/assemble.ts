import { z } from "zod";
import { assemble } from "../../engine";
import { candidateOfBatch, defineStage, type Link, loadPrompt, PRIORITY, type Stage } from "../../platform";
import { giveWayToSameFix } from "../candidates/add";
import { getCandidateRequest } from "../candidates/read";
import { revise } from "../revise/revise";
import { beginRound, endRound, versionOfCandidate } from "../rounds/advance";
import { newestAttempt, roundsSinceStart, storySoFar } from "../rounds/attempts";
import { earlierDraft, firstRound, withReuse } from "../rounds/first-round";
import { recordRound, usedBy } from "../rounds/record";

/** A job of this feature is in a batch that is named for its candidate. */
export const candidateLink = ({ batch }: { batch: string }): Link => ({
  noun: "candidate",
  url: `/candidates/${candidateOfBatch(batch)}`,
});

/** It begins a candidate's chain. Each round is then narrowed and verified, with a revision in between. */
export const assembleStage: Stage<"assemble", string> = defineStage({
  kind: "assemble",
  label: "Fetch",
  needs: ["server"],
  priority: PRIORITY.single,
  subject: z.string(),
  link: candidateLink,
  prepare(context, job) {
    const earlier = earlierDraft(context, job.subject);
    const request = getCandidateRequest(context, job.subject);
    // A test that was given after the model wrote its own takes that one's place.
    const isGivenSince = request.test && versionOfCandidate(context, job.subject)?.content.test_origin !== "model";
    return { request, written: earlier?.content.test_origin === "model" && !isGivenSince ? earlier.test : null };
  },
  run: assemble,
  commit: (context, job, assembled) =>
    (assembled.draft && giveWayToSameFix(context, job.subject, assembled.draft.content.instance_id)) ??
    firstRound(context, job, assembled),
});

export const reviseStage: Stage<"revise", string> = defineStage({
  kind: "revise",
  label: "Revise",
  needs: ["server"],
  priority: PRIORITY.single,
  subject: z.string(),
  link: candidateLink,
  prepare(context, job) {
    const attempt = newestAttempt(context, job.subject);
    const story = storySoFar(context, attempt);
    const { packageRoot, repair } = context.config;
    return {
      ...story,
      request: getCandidateRequest(context, job.subject),
      prompt: loadPrompt(story.action === "repair_environment" ? "environment-repair" : "test-writer", packageRoot),
      hint: attempt.hint,
      budget: repair,
      used: usedBy(context, attempt),
    };
  },
  run: revise,
  commit(context, job, { note, result, test, stopped }) {
    const attempt = newestAttempt(context, job.subject);
    const { action, draft } = storySoFar(context, attempt);
    const [first] = roundsSinceStart(context, job.subject);
    if (!first) throw new Error(`${job.subject} was revised before it was fetched.`);
    const facts = { action, note, language: first.language, fix_has_tests: first.fix_has_tests };
    if ("outcome" in result) {
      const round = recordRound(context, attempt, { ...facts, draft: null, rejected: test });
      return endRound(context, job, attempt, round, { ...result, stopped });
    }
    return beginRound(context, job, attempt, {
      ...facts,
      ...(draft ? { draft: result } : withReuse(context, job.subject, result)),
    });
  },
});
