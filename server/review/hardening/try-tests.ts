import { z } from "zod";
import { findNeeds, hurried, passesIn, runQuietly, surveyFix, Trials } from "../../engine";
import { finderIn, isPlainText, LIMITS } from "../../engine/base";
import { changedSources, checkTest, rejectionOf } from "../../engine/checks";
import { isRunnableTest, languageOf } from "../../engine/languages";
import { PLAIN_FILE, textDiff } from "../../engine/patch";
import type { Bench, EnginePorts, Task } from "../../engine/ports";
import {
  abridge,
  describeNeeds,
  problemStatement,
  RUNS_PER_SIDE,
  relativePath,
  unfairIn,
  type VersionContent,
} from "../../engine/task";
import { oneLine } from "../restating/read-statement";
import { groundSchema, type Hardening, type NewTest, whyDropped } from "../rules";

export const proposalSchema = z.object({
  file: z.object({ path: z.string(), content: z.string() }).nullable(),
  tests: z.array(z.object({ name: z.string(), ground: groundSchema, citation: z.string() })),
  excused: z.array(z.object({ survivor: z.int(), reason: z.string() })),
});
export type Proposal = z.infer<typeof proposalSchema>;

export interface Survivor {
  patch_blob: string;
  patch: string;
  about: string;
}

export interface Tried extends Pick<Hardening, "tests" | "gold_falls_short"> {
  /** The version with the file among its tests. */
  content: VersionContent;
  test_blob: string;
  /** What the model is told of the failures with the gold patch. */
  failures: string;
}

const FAILURE_ROOM = 1000;

async function whyRefused(
  { target }: Bench,
  file: NonNullable<Proposal["file"]>,
  ports: EnginePorts,
): Promise<string | null> {
  const { content, workspace_blob } = target;
  const { path } = file;
  const isTest =
    relativePath.safeParse(path).data === path &&
    isRunnableTest(path) &&
    languageOf(path) === content.recipe.toolchain.language;
  if (!isTest) return `The runner would not take that path for a test. Name it like ${content.test_files[0]}.`;
  if (Buffer.byteLength(file.content) > LIMITS.testFileBytes || !isPlainText(file.content))
    return "The file is too large, or is not plain text.";
  const existing = await ports.localiser.read(await ports.blobs.open(workspace_blob), new Set([path]));
  if (existing.has(path) || content.test_patch_paths.includes(path)) return "That file exists. Name a new one.";
  const sources = changedSources(ports.blobs.readText(content.gold_patch_blob)).map((source) => ({
    ...source,
    buggy: "",
  }));
  return rejectionOf(checkTest(path, file.content, { sources, issue: problemStatement(content) }))?.reason ?? null;
}

/** Runs a proposed file by itself: on the gold patch, the buggy code, harmless variants and the survivors. A text says why it can't be. */
export async function tryTests(
  whole: Bench,
  { file, tests: cited }: Proposal,
  survivors: readonly Survivor[],
  ports: EnginePorts,
  task: Task,
): Promise<Tried | string> {
  if (!file) return "You gave no file.";
  const refusal = await whyRefused(whole, file, ports);
  if (refusal) return refusal;
  const { blobs } = ports;
  const old = whole.target.content;
  const diff = textDiff(file.path, null, file.content, PLAIN_FILE);
  const content = {
    ...old,
    test_patch_blob: blobs.put(blobs.readText(old.test_patch_blob) + diff),
    test_files: [...old.test_files, file.path],
    test_patch_paths: [...old.test_patch_paths, file.path],
  };
  const target = { ...whole.target, content: { ...content, test_files: [file.path], related_tests: undefined } };
  const bench = { ...whole, target };

  task.step("Running the new tests", 0.7);
  const gold = blobs.readText(old.gold_patch_blob);
  const first = await runQuietly(bench, gold, ports, task);
  // Some runners can only run a whole package.
  const ids = [...first.report.tests]
    .filter(([, test]) => !old.test_files.includes(test.file) && (test.file === file.path || cited.length > 0))
    .map(([id]) => id);
  if (ids.length === 0)
    return `No test of the file ran with the gold patch:\n${abridge(blobs.readText(first.record.log_blob), 3 * FAILURE_ROOM)}`;
  const withGold = [first];
  while (withGold.length < RUNS_PER_SIDE) withGold.push(await runQuietly(bench, gold, ports, task, withGold.length));
  const withBug = await runQuietly(bench, "", ports, task);

  const steady = ids.filter((id) => withGold.every((run) => passesIn(run, id)));
  const statement = problemStatement(old);
  const { needs } = await findNeeds(
    await surveyFix(target, ports, task),
    new Trials(bench, steady, ports, task),
    first.record,
    () => true,
  );
  const inHaste = new Trials(hurried(bench, first.record), steady, ports, task);
  const caught: [blob: string, failed: number[]][] = [];
  for (const { patch, patch_blob } of steady.length > 0 ? survivors : [])
    caught.push([patch_blob, (await inHaste.confirmed(patch)).failed]);

  const find = finderIn(statement);
  const longestFirst = cited.filter(({ name }) => name !== "").sort((a, b) => b.name.length - a.name.length);
  const gold_falls_short: Tried["gold_falls_short"] = [];
  const tests = ids.map((id): NewTest => {
    const { ground = null, citation: given = "" } = longestFirst.find(({ name }) => id.includes(name)) ?? {};
    const citation = oneLine(given);
    const isCited = find(given.slice(0, 1000)) !== null;
    const catches = caught.flatMap(([blob, failed]) => (failed.includes(steady.indexOf(id)) ? blob : []));
    const unfair = unfairIn({ tests: steady, needs }, { failToPass: [id], passToPass: [] }, statement);
    const passes = withGold.map((run) => passesIn(run, id));
    if (
      ground === "statement" &&
      isCited &&
      withGold.every(({ report }) => report.tests.get(id)?.status === "failed")
    ) {
      gold_falls_short.push({ test: id, citation, run: first.record });
    }
    const observed = {
      isCited,
      ground,
      withGold: passes,
      passesWithBug: passesIn(withBug, id),
      catches: catches.length,
    };
    return {
      id,
      ground,
      citation,
      catches,
      dropped: whyDropped({ ...observed, needs: describeNeeds(unfair) || null }),
    };
  });
  const failures = ids.flatMap((id) => {
    const failure = first.report.tests.get(id)?.failure;
    return failure ? `${id}\n${abridge(failure.message, FAILURE_ROOM)}` : [];
  });
  return { content, test_blob: blobs.put(diff), tests, gold_falls_short, failures: failures.join("\n\n") };
}
