import { renderDockerfile } from "../languages/dockerfile";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import type { Bench } from "../run-tests";
import type { FixSearch } from "../task/test-results";
import { answerOf, fixSearch, printsOf, searchLog } from "./fix-search";
import { comparisonScript, faultOfImage } from "./image-check";

const TIMEOUT_SECONDS = 600;

/** Searches an image for the fix. What it finds is only recorded, unless the recipe was revised: that image is refused. */
export async function checkImage(
  { target: { content }, sandbox, environment }: Bench,
  { blobs }: EnginePorts,
  task: Task,
): Promise<{ search: FixSearch; refusal: string | null }> {
  task.step("Checking that the image holds the buggy code and not the fix", 0.45);
  const start = performance.now();
  const { recipe, dockerfile, base_commit } = content;
  const scope = recipe.revised || dockerfile !== renderDockerfile(recipe) ? "image" : "build";
  const prints = printsOf(blobs.readText(content.gold_patch_blob));
  const { script, files } = fixSearch(base_commit, prints, scope);
  const comparison = recipe.revised ? comparisonScript(base_commit) : "";
  const request = { script: script + comparison, files, timeoutSeconds: TIMEOUT_SECONDS };
  const needsRun = prints.length > 0 || recipe.revised;
  let { outputs, log } = needsRun ? await sandbox.run(environment, request, task) : { outputs: {}, log: "" };
  // A comparison that was killed looks like one that the image made impossible.
  if (recipe.revised && faultOfImage(outputs)) ({ outputs, log } = await sandbox.run(environment, request, task));
  return {
    search: {
      ...answerOf(prints, outputs),
      log_blob: blobs.put(searchLog(prints, scope, outputs, log)),
      duration_ms: Math.round(performance.now() - start),
    },
    refusal: recipe.revised ? faultOfImage(outputs) : null,
  };
}
