import { posix } from "node:path";
import { draftVersion, withTest } from "../../engine";
import { CouldNotRun, clip, LIMITS, Refusal } from "../../engine/base";
import { rejectionOf } from "../../engine/checks";
import { isRunnableTest, languageOf, renderDockerfile } from "../../engine/languages";
import type { FetchedFix } from "../../engine/ports";
import type { BugRequest, RoundEnding, TestFile, VersionDraft } from "../../engine/task";
import { NEEDS_A_CONTAINER, relativePath } from "../../engine/task";
import type { Ports } from "../../platform";
import { inEnvironmentOf, withRecipe } from "../rules/neighbour";
import { revisedRecipe, whyRefused } from "../rules/revise-recipe";
import type { Proposal } from "./converse";

export interface Basis {
  request: BugRequest;
  fix: FetchedFix;
  /** What the model was shown. Before any test exists, it has a placeholder for one. */
  draft: VersionDraft;
  hasTest: boolean;
  inContainer: boolean;
}

async function whyMisplaced({ path, content }: TestFile, { fix, draft }: Basis): Promise<string | null> {
  const { language } = draft.content.recipe.toolchain;
  const isPlain = relativePath.safeParse(path).data === path && /^[\w./@+-]{1,300}$/.test(path);
  if (!isPlain || !isRunnableTest(path) || languageOf(path) !== language) {
    return `${clip(JSON.stringify(path), 100)} is not the path of a ${language} test in the project.`;
  }
  if (content.trim() === "" || content.length > LIMITS.testFileBytes) return `${path} is empty or too large.`;
  const taken = [...(await fix.history.listFiles("before")), ...(await fix.history.listFiles("after"))];
  const isInTheWay = (each: string): boolean =>
    each === path || path.startsWith(`${each}/`) || each.startsWith(`${path}/`);
  return taken.some(isInTheWay) ? `${path} is taken. The test needs a file of its own.` : null;
}

async function withWrittenTest(test: TestFile, basis: Basis, ports: Ports): Promise<VersionDraft | RoundEnding> {
  const misplaced = await whyMisplaced(test, basis);
  if (misplaced) return { outcome: "test_rejected", reason: misplaced };
  try {
    const draft = await draftVersion(withTest(basis.request, test), basis.fix, ports, "model");
    return rejectionOf(draft.content.test_flags) ?? draft;
  } catch (error) {
    const isAboutTheTest =
      error instanceof Refusal || (error instanceof CouldNotRun && ["bad_input", "unsupported"].includes(error.why));
    if (!isAboutTheTest) throw error;
    return { outcome: "test_rejected", reason: error.message };
  }
}

/** Makes a draft of what the model proposes, or says why it won't be run. */
export async function adopt(proposal: Proposal, basis: Basis, ports: Ports): Promise<VersionDraft | RoundEnding> {
  const { by_rule: _, ...current } = basis.draft;
  const { environment } = proposal;
  const test = proposal.test && {
    ...proposal.test,
    path: posix.normalize(proposal.test.path).replace(/^\/testbed\//, ""),
  };
  if (!test && !basis.hasTest) return { outcome: "test_rejected", reason: "There is no test yet, and it gave none." };

  let { recipe } = current.content;
  if (environment) {
    const refusal = whyRefused(environment, current.content, ports.blobs.readText(current.content.gold_patch_blob));
    if (refusal) return { outcome: "environment_refused", reason: refusal };
    const revised = revisedRecipe(recipe, environment);
    if (renderDockerfile(revised) !== renderDockerfile(recipe)) recipe = revised;
    if (recipe.revised && !basis.inContainer) return { outcome: "environment_refused", reason: NEEDS_A_CONTAINER };
  }

  const draft = test ? await withWrittenTest(test, basis, ports) : current;
  if ("outcome" in draft) return draft;
  // Rules plan anew for a new test, until the model has taken the environment over.
  const own = draft.content.recipe;
  return { ...draft, content: withRecipe(draft.content, recipe.revised ? inEnvironmentOf(own, recipe) : own) };
}
