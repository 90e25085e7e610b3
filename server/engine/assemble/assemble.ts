import type { Language } from "../languages/recipe";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import { type BugRequest, isRelease } from "../task/bug-request";
import type { TestFile, VersionDraft } from "../task/draft";
import { fixHasTests, mainSourceOf, withTest } from "./cut-patches";
import { draftVersion } from "./draft";

export interface AssembleInput {
  request: BugRequest;
  /** A test that the model wrote for it before, and that verified. */
  written: TestFile | null;
}

export interface Assembled {
  language: Language;
  fix_has_tests: boolean;
  /** Null where there is no test to run yet. */
  draft: VersionDraft | null;
}

/** Fetches a fix, and makes of it what rules can. */
export function assemble({ request, written }: AssembleInput, ports: EnginePorts, task: Task): Promise<Assembled> {
  task.step(isRelease(request.source) ? "Fetching both releases" : "Fetching the fix", 0.1);

  return ports.sources.withFix(request.source, task, async (fix) => {
    task.step("Cutting the gold patch and the tests", 0.7);
    const fix_has_tests = await fixHasTests(request, fix.history);
    if (!fix_has_tests && !request.test && !written) {
      return { language: (await mainSourceOf(request, fix.history)).language, fix_has_tests, draft: null };
    }
    const draft = written
      ? await draftVersion(withTest(request, written), fix, ports, "model")
      : await draftVersion(request, fix, ports, request.test ? "given" : "fix");
    const { instance_id, test_files, recipe } = draft.content;
    task.log(`This is ${instance_id}, tested by ${test_files.join(", ")}.\n`);
    return { language: recipe.toolchain.language, fix_has_tests, draft };
  });
}
