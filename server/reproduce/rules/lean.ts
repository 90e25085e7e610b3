import { renderDockerfile } from "../../engine/languages";
import type { TestRow, VersionDraft } from "../../engine/task";
import { borrowRecipe, withRecipe } from "./recipe";

const passes = ({ after }: TestRow): boolean => after.includes("passed");

/** The draft with the fuller install, or null where it has none or a model has taken its environment over. */
function withFullerInstall({ fuller, ...draft }: VersionDraft): VersionDraft | null {
  const { recipe } = draft.content;
  return fuller && !recipe.revised ? { ...draft, content: withRecipe(draft.content, fuller.recipe) } : null;
}

/** What a round's runs showed. */
export interface Seen {
  tests: readonly TestRow[];
  fails_to_load: boolean;
}

/** Whether what was left out may be keeping a test of the fix from passing, and so from `FAIL_TO_PASS`. */
function leanFallsShort({ fuller, content }: VersionDraft, { tests, fails_to_load }: Seen): boolean {
  if (!fuller || content.recipe.revised) return false;
  const { unless_passing } = fuller;
  const fails = (test: TestRow): boolean => !passes(test) && !test.after.includes("skipped");
  if (!unless_passing) return fails_to_load || !tests.some(passes) || tests.some(fails);
  // pytest skips a test, or a whole file, for a package that is missing.
  const functionOf = ({ id }: TestRow): string => id.replace(/\[.*/s, "").split("::").at(-1) ?? "";
  return (
    tests.some((test) => !passes(test) && unless_passing.includes(functionOf(test))) ||
    content.test_files.some((file) => !tests.some((test) => passes(test) && test.id.startsWith(`${file}::`)))
  );
}

/** The next round's draft, where the lean install fell short, or where the full one has turned out to be no better. */
export function otherInstall(
  { leaner, ...draft }: VersionDraft,
  isVerified: boolean,
  seen: Seen = { tests: [], fails_to_load: false },
): { note: string; draft: VersionDraft } | null {
  const passed = seen.tests.filter(passes).length;
  if (leaner) {
    if (isVerified && passed > leaner.passed) return null;
    const note = "The full install did no better, so the lean one stands.";
    return { note, draft: { ...draft, content: withRecipe(draft.content, leaner.recipe) } };
  }
  const fuller = leanFallsShort(draft, seen) && withFullerInstall(draft);
  if (!fuller) return null;
  return {
    note: "The tests may need something that was left out, so the full install is tried.",
    draft: { ...fuller, ...(isVerified && { leaner: { recipe: draft.content.recipe, passed } }) },
  };
}

/** A bug keeps the install that it settled on, so that running it again gives the same version. */
export function withInstallOf(earlier: VersionDraft | null, draft: VersionDraft): VersionDraft {
  const fuller = withFullerInstall(draft);
  if (!earlier || earlier.fuller || !fuller) return draft;
  const { fuller: _fuller, ...lean } = draft;
  const isAsEarlier = ({ content: { recipe } }: VersionDraft): boolean =>
    renderDockerfile(borrowRecipe(recipe, earlier.content.recipe) ?? recipe) === earlier.content.dockerfile;
  return [lean, fuller].find(isAsEarlier) ?? draft;
}
