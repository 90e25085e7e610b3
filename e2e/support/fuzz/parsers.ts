import { readEventLine } from "../../../server/collect/rules/github/archive-hour";
import { closedByDescription } from "../../../server/collect/rules/github/closing";
import { readDiff as readPullDiff } from "../../../server/collect/rules/github/github-diff";
import { jsonItems } from "../../../server/collect/rules/imports/data-files";
import { readItems } from "../../../server/collect/rules/imports/items";
import { liveHarnessBench } from "../../../server/collect/rules/imports/live-harness-bench";
import { readItem } from "../../../server/collect/rules/imports/records";
import { CouldNotRun, parseInput, Refusal } from "../../../server/engine/base/errors";
import { parseJson } from "../../../server/engine/base/json";
import { checkQuotations } from "../../../server/engine/base/quotations";
import { machineTrouble } from "../../../server/engine/checks/disturbance";
import { factsOf, missingName, quotedLine } from "../../../server/engine/checks/failures/issue-facts";
import { checkTest } from "../../../server/engine/checks/tests";
import { changedSources } from "../../../server/engine/checks/tests/changed-code";
import { prefixRunSteps, startingImage } from "../../../server/engine/languages/dockerfile";
import type { Language } from "../../../server/engine/languages/recipe";
import type { Tree } from "../../../server/engine/languages/tree";
import { recountPatch } from "../../../server/engine/patch/edited";
import { fitPatch, pathsToFit } from "../../../server/engine/patch/fit";
import { faultOf, pathsInPatch } from "../../../server/engine/patch/parse";
import { repairPrediction } from "../../../server/engine/patch/repair";
import { dividePatch } from "../../../server/engine/probe/changes";
import { repositoryRecipe, runnerNamed } from "../../../server/engine/runners/list";
import { keepOfManifest, sectionsOf } from "../../../server/engine/scripts/set-aside/manifests";
import { patchedFiles } from "../../../server/engine/task/changes";
import { parseIssue } from "../../../server/engine/task/issue";
import { printsOf } from "../../../server/engine/verify/check-image";
import { objectIn } from "../../../server/engine/verify/model-reply";
import { redactConfiguration } from "../../../server/grade/rules/agent-run";
import { layOut } from "../../../server/grade/rules/board/reported";
import { readResults } from "../../../server/grade/rules/results";
import { readSubmissionFiles } from "../../../server/grade/rules/submission-files";
import { RESPONSES } from "../../../server/lab/rules/relay/responses";
import { wayOutIn } from "../../../server/lab/rules/relay/ways-out";
import { parseSkill } from "../../../server/lab/rules/skills/skill";
import { parseFileAddress, parseIssueAddress, repositoriesIn } from "../../../server/platform/rules/github-address";
import { plainLines } from "../../../server/platform/rules/logs/windows";
import { faultOf as providersFault } from "../../../server/platform/rules/provider-errors";
import { redact, redactPatch } from "../../../server/platform/rules/redact";
import { conversationIn, stepsOf } from "../../../server/platform/rules/trajectory";
import { withoutLocalFiles } from "../../../server/release/rules/standalone/context";
import { relevantPart } from "../../../server/reproduce/rules/log-excerpt";
import { findOverlaps, linksToFix } from "../../../server/review/rules/checklist/leak";
import { patchShingles, statementShingles } from "../../../server/review/rules/checklist/similarity";
import { readReviews } from "../../../server/review/rules/sheets/reviews";
import * as samples from "./samples";

export interface Parser {
  name: string;
  samples: readonly string[];
  parse(text: string): unknown;
}

const { PATCH, PATCHES, ISSUE, LOG, DOCKERFILE } = samples;
const fileOf = (name: string, text: string): { name: string; bytes: Uint8Array } => ({
  name,
  bytes: Buffer.from(text),
});

const reading = (given: string | readonly string[], parsers: Record<string, Parser["parse"]>): Parser[] =>
  Object.entries(parsers).map(([name, parse]) => ({ name, samples: [given].flat(), parse }));

/** One for each file of a folder, in which the others stay as they are. */
const eachFile = (
  what: string,
  files: Record<string, string>,
  parse: (files: Record<string, string>) => unknown,
): Parser[] =>
  Object.entries(files).flatMap(([path, sample]) =>
    reading(sample, { [`${path} of ${what}`]: (text) => parse({ ...files, [path]: text }) }),
  );

const treeOf = (files: Record<string, string>): Tree => ({
  paths: new Set(Object.keys(files)),
  read: async (path) => (Object.hasOwn(files, path) ? files[path] : undefined),
});

function projectParsers(language: Language, project: Record<string, string>): Parser[] {
  const recipes = eachFile(`a ${language} project`, project, (files) => {
    const tests = Object.fromEntries(Object.entries(files).slice(-1));
    return repositoryRecipe(language, {
      before: treeOf(files),
      after: treeOf(project),
      tests,
      asOf: "2025-06-01T00:00:00Z",
    });
  });
  const patched = Object.entries(project).flatMap(([path, original]) => {
    const sections = sectionsOf(language, path);
    const parse = (text: string): unknown => keepOfManifest(sections, { original, patched: text, fixed: original });
    return sections.length > 0 ? reading(original, { [`a patched ${path}`]: parse }) : [];
  });
  return [...recipes, ...patched];
}

const repair = {
  issue: ISSUE,
  sources: changedSources(PATCH).map((source) => ({
    ...source,
    buggy: "def may_continue(turn, limit):\n    return 1\n",
  })),
};

/** Everything of the project's own that reads text which others wrote. */
export const PARSERS: Parser[] = [
  ...reading(PATCHES, {
    repairPrediction,
    pathsInPatch,
    faultOf,
    recountPatch,
    printsOf,
    redactPatch,
    patchShingles,
    changedSources,
    fitPatch: (text) => fitPatch(text, new Map(Array.from(pathsToFit(text), (path) => [path, "a\r\nb\nc"]))),
    readPullDiff: (text) => readPullDiff(Buffer.from(text)),
    findOverlaps: (text) => findOverlaps(ISSUE, patchedFiles(text)),
  }),
  ...reading(PATCH, { dividePatch }),
  ...reading([ISSUE, samples.ISSUE_RECORD], { parseIssue }),
  ...reading(ISSUE, {
    ...{ redact, factsOf, closedByDescription, repositoriesIn, statementShingles },
    linksToFix: (text) => linksToFix(text, { pull: 8, commit: "0123456789abcdef" }),
    checkQuotations: (issue) => checkQuotations(["one turn too many", "has no … 'turn'"], { issue, patch: PATCH }),
  }),
  ...reading("https://github.com/acme/loop/blob/main/README.md#7", { parseIssueAddress, parseFileAddress }),
  ...reading(LOG, {
    ...{ plainLines, missingName },
    relevantPart: (text) => relevantPart(text, 200),
    machineTrouble: (text) => machineTrouble(text, "podman"),
    quotedLine: (text) => quotedLine(ISSUE, text),
  }),
  ...reading(DOCKERFILE, {
    prefixRunSteps: (text) => prefixRunSteps(text, "--network=none", "true"),
    startingImage: (text) => startingImage(text, "localhost/base"),
    withoutLocalFiles: (text) => withoutLocalFiles(text, 1),
  }),
  ...reading(samples.TEST_FILE, {
    "a Python test": (text) => checkTest("tests/test_loop.py", text, repair),
    "a JavaScript test": (text) => checkTest("test/loop.test.js", text, repair),
  }),
  ...reading(samples.IMPORTS, {
    async "an imported file"(text) {
      for await (const _outcome of readItems("file.json", jsonItems("file.json", text)));
    },
  }),
  ...eachFile("an instance folder", samples.INSTANCE_FOLDER, (files) =>
    readItem("folder", () =>
      liveHarnessBench.read(
        "folder",
        Object.entries(files).map((file) => fileOf(...file)),
      ),
    ),
  ),
  ...reading(samples.PREDICTIONS, { predictions: (text) => readSubmissionFiles([fileOf("preds.json", text)], []) }),
  ...reading(samples.TRAJECTORY, { redactConfiguration, "a trajectory": (text) => stepsOf(parseJson(text)) }),
  ...reading(samples.RESULTS, {
    "reported results": (text) =>
      layOut(readResults(fileOf("mine.csv", text)).map((run) => ({ ...run, source: null, created_at: "" }))),
  }),
  ...reading(samples.LABEL_SHEETS, {
    "a label sheet": (text) =>
      readReviews(fileOf("sheet.csv", text), { reviewer: "me", blind: true, ignore: [], people: ["Ann", "Bo"] }),
  }),
  ...reading(samples.COMPLETION, { "a model's reply": objectIn }),
  ...reading(samples.PROVIDER_ERROR, { "a provider's error": (text) => providersFault(200, text, null) }),
  ...reading(samples.AGENT_REQUEST, {
    "an agent's request": (text) => {
      const request = parseInput(RESPONSES.schema, parseJson(text));
      return [wayOutIn(request, RESPONSES), RESPONSES.read(request), stepsOf(conversationIn(request))];
    },
  }),
  ...reading(samples.EVENT, { "an archived event": (text) => readEventLine(Buffer.from(text), () => true) }),
  ...reading(samples.SKILL, { parseSkill }),
  ...Object.entries(samples.REPORTS).flatMap(([runner, report]) =>
    reading(report, { [`a report of ${runner}`]: runnerNamed(runner).parseReport }),
  ),
  ...Object.entries(samples.PROJECTS).flatMap(([language, project]) => projectParsers(language as Language, project)),
];

/** A parser gives a value, or refuses in its own words. Anything else is thrown on. */
export async function parseOrRefuse({ parse }: Parser, text: string): Promise<void> {
  try {
    await parse(text);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof CouldNotRun)) throw error;
  }
}
