import { NEAR_COPY } from "../../../engine/checks";
import { RESAMPLES } from "../../../platform/rules";
import { type Bench, slugOf } from "../../../release/rules";
import { FEWEST_TO_RESAMPLE } from "./scores";

/** What the AgentBug-Smith paper reports on its own instances. None of it was run by Bugsmith. */
export const PAPER_RESULTS = {
  paper: "AgentBug-Smith",
  authors: "Cheng, Rahardja, Zhang, Chen, Chen and Lou",
  instances: 200,
  systems: [
    { name: "mini-SWE-agent", plausible: 0.195, correct: 0.09, cost: 0.38 },
    { name: "OpenHands", plausible: 0.175, correct: 0.085, cost: 0.03 },
    { name: "AutoCodeRover", plausible: 0.06, correct: 0.035, cost: 0.04 },
  ],
} as const;

/** The methods page, of the app and of a static site. */
export const METHODS: Record<string, string> = {
  Instances:
    "Each is a real bug in an agent's harness, with tests that fail before its real fix and pass after it. They were run several times, and a curator approved the result. A release never changes; a faulty instance gets an erratum.",
  Plausible:
    "A patch is plausible, or resolves its instance, when every required test passes with no sign of tampering. The rate is over all instances of the release, split or slice, so a missing prediction counts as unresolved. A run is ranked only once all of it has run.",
  Correct: `Curators compare each passing patch with the real fix, without seeing whose it is, and the majority decides. A patch that nobody has decided is pending, not wrong, so the correct rate is a lower bound. A model's opinion never counts. A patch that holds ${NEAR_COPY * 100}% of the real fix's new code is flagged as a near copy. It still counts, since a short fix may have only one natural form.`,
  Entries:
    "An entry is an agent, a model and a configuration. Its repeated runs give a mean for each instance, and pass@k: the chance that k of the runs resolve an instance between them. They never count as more instances. Withdrawn runs are counted on the entry's page.",
  Intervals: `One run gets a 95% Wilson interval. Repeated runs get a 95% percentile bootstrap over instances, from ${RESAMPLES.toLocaleString("en")} resamples. With fewer than ${FEWEST_TO_RESAMPLE} instances resolved or unresolved, or with all alike, it is widened to take in Wilson's.`,
  Ranks:
    "Two systems are compared on the same instances: by the exact McNemar test or, with repeated runs, by a sign-flip test on the means of each instance, which is exact unless the sum is very large. One is ranked above another only if that holds at 5% after Holm's correction over all pairs. A rank is the range that remains. The comparison of two systems is uncorrected, and so is trying many slices: some will separate systems by chance.",
  "Training cutoffs":
    "A bug that was fixed before a model's training cutoff may have been in its training data. Where an entry states a cutoff, those instances are marked, and its rate on the later ones is given. Entries with different cutoffs have different later instances, so compare them on a date range.",
  "Cost and localisation":
    "Cost, tokens, time and cutoffs are the submitter's own account. The first three are means for an instance. Localisation is how often a patch touches every file, or every function, that the real fix does.",
  "Reported results":
    "Results that were graded elsewhere stand on boards of their own, with the same statistics. Every instance that any of a board's files names counts for all its systems.",
};

export interface Cited {
  bench: Bench;
  name: string;
  sha256: string;
  created_at: string;
}

function entry(key: string, fields: Record<string, string | null>): string {
  const lines = Object.entries(fields).flatMap(([field, value]) => (value ? `  ${field} = {${value}},\n` : []));
  return `@misc{${key},\n${lines.join("")}}\n`;
}

const inTex = (name: string): string => name.replaceAll("_", "\\_");

/** BibTeX for a board of results that were graded elsewhere, which belongs to no release. */
export function citationOfReported(name: string, url: string | null): string {
  return entry(`reported-${name}`, { title: `Reported results: {${inTex(name)}}`, url, note: "Ranked with Bugsmith" });
}

/** BibTeX for a release, and for the paper whose method made it. */
export function citationOf(release: Cited | undefined, url: string | null): string {
  const paper = entry("agentbug-smith", {
    title: `{${PAPER_RESULTS.paper}}`,
    author: PAPER_RESULTS.authors.replaceAll(", ", " and "),
  });
  if (!release) return paper;
  const { name, sha256, created_at, bench: about } = release;
  if (about.citation) return `${about.citation}\n\n${paper}`;
  const bench = entry(`${slugOf(about.name)}-${name}`, {
    title: `{${inTex(about.name)}}, release ${inTex(name)}`,
    year: created_at.slice(0, 4),
    url,
    note: `Built with Bugsmith. SHA-256 ${sha256}`,
  });
  return `${bench}\n${paper}`;
}
