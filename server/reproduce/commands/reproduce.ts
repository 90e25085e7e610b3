import { existsSync } from "node:fs";
import { basename, isAbsolute, relative, resolve } from "node:path";
import { Option } from "commander";
import { type CandidateView, findCandidate } from "../../collect";
import { LIMITS, Refusal } from "../../engine/base";
import { DEFAULT_TOOLCHAINS, isTestPath } from "../../engine/languages";
import { type BugRequestInput, componentSchema, describeLeftOut } from "../../engine/task";
import {
  BATCH,
  type Command,
  collect,
  EXIT,
  finishWork,
  notEmpty,
  readUserText,
  remark,
  type Session,
  stopSignal,
  wholeNumber,
} from "../../platform";
import { addBug, queueStarterSet, reproduceCandidate } from "../candidates/add";
import { candidateIdOf, getCandidate, getReproduction } from "../candidates/read";
import type { ReproductionView } from "../views/candidates";

export function describeReproduction(result: ReproductionView): string {
  const lists = (["FAIL_TO_PASS", "PASS_TO_PASS", "flaky"] as const).map((list) => `${list} ${result[list].length}`);
  const state = result.state === "error" ? "could not run" : result.state.replace("_", " ");
  const where = result.dockerfile_built ? `in ${result.sandbox}` : "locally, with its Dockerfile not built";
  return [
    `${result.instance_id ?? result.candidate_id}: ${state}`,
    `  ${result.reason}`,
    ...(result.sandbox ? [`  ${lists.join(", ")}. Ran ${where}.`] : []),
    ...(result.files_left_out_for_time > 0 ? [`  ${describeLeftOut(result.files_left_out_for_time)}`] : []),
  ].join("\n");
}

/** New inputs for a known fix replace its instance's version, and the approval stays with the old one. */
function warnOfReplacedApproval({ context }: Session, { instance_id, version, candidate_id }: ReproductionView): void {
  if (!instance_id || !version) return;
  const approved = context.later.replacedApproval(context, instance_id);
  if (!approved) return;
  const wayBack =
    approved.candidate_id === candidate_id
      ? `redo ${candidate_id} --restore ${approved.version}`
      : `reproduce ${approved.candidate_id}`;
  remark(`This replaces an approved version of ${instance_id}. To go back, run \`bugsmith ${wayBack}\`.`);
}

export async function finishReproductions(
  session: Session,
  candidates: readonly Pick<CandidateView, "id">[],
  batchesOf = (id: string): string[] => [BATCH.candidate(id), BATCH.narrowing(id)],
): Promise<ReproductionView[]> {
  const ids = candidates.map((candidate) => candidate.id);
  const current = (): CandidateView[] => ids.map((id) => getCandidate(session.context, id));
  const finishCurrent = (): Promise<void> =>
    finishWork(
      session,
      current().flatMap(({ id }) => batchesOf(id)),
      () => current().map(({ progress }) => progress),
    );
  await finishCurrent();
  // One that GitHub showed to share another's fix goes on as that other.
  await finishCurrent();
  const results = ids.map((id) => getReproduction(session.context, id));
  for (const result of results) warnOfReplacedApproval(session, result);
  if (results.some((result) => result.state === "error")) process.exitCode = EXIT.couldNotRun;
  return results;
}

interface ReproduceOptions {
  repo?: string;
  fix?: string;
  base?: string;
  package?: string;
  buggy?: string;
  fixed?: string;
  with?: string[];
  issue?: string;
  test?: string;
  testPath?: string;
  trustTest?: boolean;
  failure?: string;
  only?: string[];
  wholePatch?: boolean;
  pull?: number;
  replace?: boolean;
  component?: BugRequestInput["component"];
}

function sourceFrom({
  repo,
  fix,
  base,
  package: spec,
  buggy,
  fixed,
  with: extras,
}: ReproduceOptions): BugRequestInput["source"] {
  if (repo) {
    if (!fix) throw new Refusal("bad_input", "--repo needs --fix, the commit that fixed the bug.");
    return { kind: "git", repo: existsSync(repo) ? resolve(repo) : repo, fix, base };
  }
  if (!spec)
    throw new Refusal("bad_input", "Give --repo and --fix, or --package, --buggy and --fixed, or candidates' ids.");
  const kind = (["npm", "pypi"] as const).find((registry) => spec.startsWith(`${registry}:`));
  if (!kind) throw new Refusal("bad_input", `--package takes npm:NAME or pypi:NAME, and "${spec}" is neither.`);
  if (!buggy || !fixed) throw new Refusal("bad_input", "--package needs --buggy and --fixed, the two versions.");
  return { kind, package: spec.slice(kind.length + 1), buggy, fixed, with: extras };
}

/** A test that lies among a local repository's tests keeps its place there. */
function placeInRepository({ repo, test = "" }: ReproduceOptions): string | undefined {
  const path = repo && existsSync(repo) ? relative(repo, test) : "..";
  return path.startsWith("..") || isAbsolute(path) || !isTestPath(path) ? undefined : path;
}

async function finishAndPrint(session: Session, candidates: readonly CandidateView[]): Promise<void> {
  const results = await finishReproductions(session, candidates);
  session.print(results, () => results.map(describeReproduction).join("\n"));
}

async function requestFrom(options: ReproduceOptions): Promise<BugRequestInput> {
  const source = sourceFrom(options);
  if (!options.issue)
    throw new Refusal("bad_input", "--issue is required: a Markdown or JSON file that describes the bug.");
  return {
    source,
    issue: await readUserText(options.issue, LIMITS.issueBytes),
    test: options.test
      ? {
          name: basename(options.test),
          content: await readUserText(options.test, LIMITS.testFileBytes),
          path: options.testPath ?? placeInRepository(options),
        }
      : undefined,
    trust_test: options.trustTest,
    failure: options.failure,
    only: options.only,
    narrow: options.wholePatch ? false : undefined,
    pull: options.pull,
    component: options.component,
  };
}

export function addReproduceCommands(program: Command): void {
  program
    .command("starter")
    .description("fetch and verify the eight starter bugs")
    .option("--again", "also run those that are already verified")
    .run(async (session, options: { again?: boolean }) => {
      remark("Looking for a container engine and its base image…");
      const { kind, detail } = await session.ports.sandboxes.status(DEFAULT_TOOLCHAINS.node, stopSignal());
      remark(kind === "local" ? `${detail} The starter set runs locally, and its Dockerfiles are not built.` : detail);
      // A bug that was verified locally is worth running again once its Dockerfile can be built.
      const again = (verified: CandidateView): boolean =>
        options.again || (verified.sandbox === "local" && kind !== "local");
      await finishAndPrint(session, queueStarterSet(session.context, again));
    }, "create");

  program
    .command("reproduce")
    .description("verify a bug: its tests must fail before the fix, as reported, and pass after it")
    .argument("[candidates...]", "run these known candidates again")
    .addOption(new Option("--repo <path-or-url>", "a git repository").conflicts(["package", "buggy", "fixed", "with"]))
    .addOption(new Option("--fix <sha>", "the commit that fixed the bug").conflicts("package"))
    .addOption(new Option("--base <sha>", "the buggy commit (default: the fix's first parent)").conflicts("package"))
    .option("--package <registry:name>", "a published package: npm:NAME or pypi:NAME")
    .option("--buggy <version>", "its version with the bug")
    .option("--fixed <version>", "its version with the fix")
    .option("--with <dependency>", "another package that the test needs (repeatable)", collect)
    .option("--issue <file>", "Markdown with the title as its first heading, or an issue as JSON")
    .option(
      "--test <file>",
      "a test file for the project's runner (default: the fix's own tests, else the model's)",
      notEmpty,
    )
    .option("--test-path <path>", "where the test goes in the project (default: chosen by rule)")
    .option("--trust-test", "only flag the test if it seems to read source, mock the fix or assert nothing")
    .option("--failure <text>", "text that the failing test's output must hold")
    .option("--only <path>", "limit the gold patch to this file or folder (repeatable)", collect)
    .option("--whole-patch", "don't narrow the gold patch to what the tests need")
    .option("--pull <number>", "the pull request that fixed it, which names the instance", wholeNumber)
    .addOption(new Option("--component <name>", "the part of the harness").choices(componentSchema.options))
    .option("--replace", "go on even if these inputs replace a version of this fix that a curator edited")
    .action(async (ids: string[], options: ReproduceOptions, command: Command) => {
      if (ids.length > 0) {
        if (Object.keys(options).length > 0)
          throw new Refusal("bad_input", "Give candidates' ids or a new bug's options, not both.");
        const session = command.open();
        const known = ids.map((id) => findCandidate(session.context, candidateIdOf(session.context, id)));
        const queued = known.map(({ id }) => reproduceCandidate(session.context, id));
        return finishAndPrint(session, queued);
      }

      const request = await requestFrom(options);
      const session = command.open("create");
      const candidate = addBug(session.context, { ...request, replace: options.replace });
      for (const result of await finishReproductions(session, [candidate])) {
        if (result.cause === "bad_input") process.exitCode = EXIT.badInput;
        if (result.state === "error") remark(`error: ${result.reason}`);
        session.print(result, describeReproduction);
      }
    });
}
