import { wilsonInterval } from "../../../platform/rules";

/** Of the candidates that curators kept or dropped, how many they kept. */
export interface Checked {
  kept: number;
  decided: number;
}

export interface JudgeCounts {
  accepted: number;
  rejected: number;
  ofAccepted: Checked;
  /** Only rejections in the random sample: those that curators chose to open would flatter or wrong the judge. */
  ofAudited: Checked;
}

export interface Estimate {
  value: number;
  low: number;
  high: number;
}

function shareKept({ kept, decided }: Checked): Estimate | null {
  return decided === 0 ? null : { value: kept / decided, ...wilsonInterval(kept, decided) };
}

export function precisionOf(counts: JudgeCounts): Estimate | null {
  return shareKept(counts.ofAccepted);
}

/** Scales each sample up to its class. Each end of the interval joins the two Wilson ends that push it furthest. */
export function recallOf({ accepted, rejected, ofAccepted, ofAudited }: JudgeCounts): Estimate | null {
  const right = shareKept(ofAccepted);
  const missed = shareKept(ofAudited);
  if (right && rejected === 0 && ofAccepted.kept > 0) return shareKept({ ...ofAccepted, decided: ofAccepted.kept });
  if (missed && accepted === 0 && ofAudited.kept > 0) return shareKept({ kept: 0, decided: ofAudited.kept });
  if (!right || !missed || ofAccepted.kept + ofAudited.kept === 0) return null;
  const recall = (found: number, lost: number): number => (found * accepted) / (found * accepted + lost * rejected);
  return {
    value: recall(right.value, missed.value),
    low: recall(right.low, missed.high),
    high: recall(right.high, missed.low),
  };
}
