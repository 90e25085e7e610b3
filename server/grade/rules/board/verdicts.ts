import { z } from "zod";

export const decisionOnPatch = z.enum(["correct", "incorrect"]);
export type PatchDecision = z.infer<typeof decisionOnPatch>;

export const verdictSchema = z.enum([...decisionOnPatch.options, "pending"]);
export type Verdict = z.infer<typeof verdictSchema>;

export const opinionSchema = z.enum([...decisionOnPatch.options, "unsure"]);
export type Opinion = z.infer<typeof opinionSchema>;

interface Vote {
  curator: string;
  /** Null takes back the curator's earlier one. */
  decision: PatchDecision | null;
}

/** Each curator's newest, from votes that are oldest first. */
export function standingVotes<Cast extends Vote>(votes: readonly Cast[]): (Cast & { decision: PatchDecision })[] {
  const newest = [...new Map(votes.map((vote) => [vote.curator, vote])).values()];
  return newest.filter((vote): vote is Cast & { decision: PatchDecision } => vote.decision !== null);
}

/** The majority's. A tie waits for another curator. */
export function verdictOf(votes: readonly Vote[]): Verdict {
  const lead = standingVotes(votes).reduce((sum, { decision }) => sum + (decision === "correct" ? 1 : -1), 0);
  return lead > 0 ? "correct" : lead < 0 ? "incorrect" : "pending";
}

export interface PatchPair {
  patch_blob: string;
  gold_blob: string;
}

/** Names a patch beside its gold patch, and tells nothing of who submitted it, or when. */
export const pairId = ({ patch_blob, gold_blob }: PatchPair): string =>
  `${patch_blob.slice(0, 16)}-${gold_blob.slice(0, 8)}`;
