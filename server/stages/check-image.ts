import type { FixSearch } from "../domain/test-results";
import { renderDockerfile } from "../engine/languages/dockerfile";
import { answerOf, fixSearch, printsOf, searchLog } from "../formats/fix-search";
import { comparisonScript, faultOfImage } from "../formats/image-check";
import type { Ports } from "../ports";
import type { Task } from "../ports/task";
import type { Bench } from "./run-tests";

const TIMEOUT_SECONDS = 600;

/** Searches an image for the fix. What it finds is only recorded, unless the recipe was revised: that image is refused. */
export async function checkImage(
  { target: { content }, sandbox, environment }: Bench,
  { blobs }: Ports,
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
