import { renderDockerfile } from "../../engine/languages";
import type { TestRow, VersionContent, VersionDraft } from "../../engine/task";
import { borrowRecipe, withRecipe } from "./recipe";

/** The draft with the fuller install, or null where it has none or a model has taken its environment over. */
export function withFullerInstall({ fuller, ...draft }: VersionDraft): VersionDraft | null {
  const { recipe } = draft.content;
  return fuller && !recipe.revised ? { ...draft, content: withRecipe(draft.content, fuller.recipe) } : null;
}

/** Whether what was left out may be keeping a test of the fix from passing, and so from `FAIL_TO_PASS`. */
export function leanFallsShort({ fuller, content }: VersionDraft, tests: readonly TestRow[]): boolean {
  if (!fuller || content.recipe.revised) return false;
  const passes = ({ after }: TestRow): boolean => after.includes("passed");
  const functionOf = ({ id }: TestRow): string => id.replace(/\[.*/s, "").split("::").at(-1) ?? "";
  const isWanted = (test: TestRow): boolean =>
    fuller.unless_passing?.includes(functionOf(test)) ?? !test.after.includes("skipped");
  const isOf = (file: string, { id }: TestRow): boolean => id.startsWith(`${file}::`) || id.startsWith(`${file} > `);
  return (
    tests.some((test) => !passes(test) && isWanted(test)) ||
    content.test_files.some((file) => !tests.some((test) => passes(test) && isOf(file, test)))
  );
}

/** A bug that verified with the fuller install keeps it, so that running it again gives the same version. */
export function withInstallOf(earlier: VersionContent | undefined, draft: VersionDraft): VersionDraft {
  const fuller = withFullerInstall(draft);
  if (!earlier || !fuller) return draft;
  const { recipe } = fuller.content;
  return renderDockerfile(borrowRecipe(recipe, earlier.recipe) ?? recipe) === earlier.dockerfile ? fuller : draft;
}
