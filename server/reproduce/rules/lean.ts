import { renderDockerfile } from "../../engine/languages";
import type { TestRow, VersionContent, VersionDraft } from "../../engine/task";
import { borrowRecipe, withRecipe } from "./recipe";

/** The draft with the fuller install, or null where it has none or a model has taken its environment over. */
export function withFullerInstall({ fuller, ...draft }: VersionDraft): VersionDraft | null {
  const { recipe } = draft.content;
  return fuller && !recipe.revised ? { ...draft, content: withRecipe(draft.content, fuller.recipe) } : null;
}

/** Whether a package that was left out may be keeping a test of the fix from `FAIL_TO_PASS`, though others verify it. */
export function leanFallsShort({ fuller, content }: VersionDraft, tests: readonly TestRow[]): boolean {
  if (!fuller || content.recipe.revised) return false;
  const passes = ({ after }: TestRow): boolean => after.includes("passed");
  const functionOf = ({ id }: TestRow): string => id.replace(/\[.*/s, "").split("::").at(-1) ?? "";
  return (
    tests.some((test) => !passes(test) && fuller.unless_passing.includes(functionOf(test))) ||
    content.test_files.some((file) => !tests.some((test) => passes(test) && test.id.startsWith(`${file}::`)))
  );
}

/** A bug that verified with the fuller install keeps it, so that running it again gives the same version. */
export function withInstallOf(earlier: VersionContent | undefined, draft: VersionDraft): VersionDraft {
  const fuller = withFullerInstall(draft);
  if (!earlier || !fuller) return draft;
  const { recipe } = fuller.content;
  return renderDockerfile(borrowRecipe(recipe, earlier.recipe) ?? recipe) === earlier.dockerfile ? fuller : draft;
}
