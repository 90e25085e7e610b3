// A fix goes in, and a task that can be graded comes out. Each step takes JSON and `EnginePorts`, and gives JSON.

// 1. Assemble: cut a fix into a workspace, a gold patch, tests and a recipe.

export { assemble, draftVersion, testsNear } from "./assemble/assemble";
export { mainSourceOf, PACKAGE_TESTS_FOLDER, withTest } from "./assemble/cut-patches";
export { treeOf } from "./assemble/sort-changes";

// 2. Verify: see the tests fail before the fix and pass after it, and find the suite that must go on passing.

export type { Bench, TestTarget } from "./ports";
export { prepareBench, runTests } from "./run-tests";
export { disposableBench, type FailedBuild, requireIndex, withBuild } from "./verify/disposable-bench";
export { objectIn } from "./verify/model-reply";
export { reread, storedReport } from "./verify/reread";
export { listSuiteFiles, workOutSuite } from "./verify/suite/find-suite";
export { verify } from "./verify/verify";

// 3. Probe: run the tests on variants of the gold patch, to learn what they need, miss and demand.

export { dividePatch } from "./probe/changes";
export { narrow } from "./probe/narrow";
export { findNeeds } from "./probe/needs";
export { type ProbeInput, probe } from "./probe/probe";
export { surveyFix } from "./probe/surveyed-fix";
export { hurried, passesIn, runQuietly, Trials } from "./probe/trials";

// 4. Grade: give a patch its verdict.

export type { Steadiness } from "./grade/confirmation";
export { type EvaluateInput, evaluate, fittedPatch, gradePrediction } from "./grade/evaluate";

// What stands behind the ports on a real machine.

export { createScriptedModelSource } from "./assemble/scripted-model";
export { createLocaliser } from "./parser/localiser";
export { loadEnvironments, saveEnvironments } from "./sandbox/archives";
export { createHousekeeping } from "./sandbox/collect";
export { createImages } from "./sandbox/images";
export { createSandboxes } from "./sandbox/sandboxes";
export { createCommits, createSources } from "./sources/sources";
