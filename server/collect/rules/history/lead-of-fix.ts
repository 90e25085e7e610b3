import { isTestPath, languageOf } from "../../../engine/languages";
import type { ChangedFile, RepositoryLog } from "../../../engine/ports";
import { affectsBehaviour, cleanTitle } from "../../../engine/task";
import { closedByMessage } from "../github/closing";
import { type Lead, UNKNOWN_FIX, UNKNOWN_ISSUE } from "../lead";
import type { Landed } from "./landings";

const MOST = { filesInPatch: 100, paths: 3000, issues: 5 };
const PROMPT_OR_SETTINGS = /\.(md|txt|ya?ml|toml|j2|jinja2?|hbs|sh|sql|rb|php|cs|kt|swift|c|cc|cpp|h|vue|svelte)$/;

/** What the judge reads. Data, recordings and pictures are left out, since they are what makes a history large. */
export function filesToRead(files: readonly ChangedFile[]): ChangedFile[] {
  const source = files.filter(
    (file) => affectsBehaviour(file) && (languageOf(file.path) || PROMPT_OR_SETTINGS.test(file.path)),
  );
  const tests = files.filter(({ path }) => isTestPath(path) && languageOf(path));
  return [...source, ...tests].slice(0, MOST.filesInPatch);
}

export interface MinedFix {
  landed: Landed;
  files: readonly ChangedFile[];
  patch: string | null;
}

export const titleOfLanded = ({ title, commit }: Landed): string => cleanTitle(title) || commit.commit.slice(0, 7);

/** `site` is the repository's page on GitHub, if it has one. */
export function leadOfFix(
  { landed, files, patch }: MinedFix,
  { repo, licence }: Pick<RepositoryLog, "repo" | "licence">,
  { place, site }: { place: string; site: string | null },
): Lead {
  const { commit, pull, title, body } = landed;
  const closed = closedByMessage(`${title}\n${body}`).filter(
    (each) => each.number !== pull && (each.repo ?? repo).toLowerCase() === repo.toLowerCase(),
  );
  const numbers = [...new Set(closed.map(({ number }) => number))].slice(0, MOST.issues);
  const isPartial = filesToRead(files).length < files.length;
  const partial = isPartial ? ["The patch here shows only code and prompts. All of the fix is verified."] : [];
  return {
    repo,
    clone_url: place,
    licence,
    message: { title: titleOfLanded(landed), body },
    issues: numbers.map((number) => ({ ...UNKNOWN_ISSUE, number, url: site && `${site}/issues/${number}` })),
    fix: {
      ...UNKNOWN_FIX,
      pull,
      title: titleOfLanded(landed),
      url: site && (pull ? `${site}/pull/${pull}` : `${site}/commit/${commit.commit}`),
      commit: commit.commit,
      base_commit: commit.parents[0] ?? null,
      merge_method: commit.parents.length > 1 ? "merge" : pull ? "squash" : null,
      fixed_at: commit.committedAt,
      paths: files.slice(0, MOST.paths).map(({ path }) => path),
      notes: patch ? partial : ["Its patch is too large to show, or holds no code. All of the fix is verified."],
      patch,
    },
    linked_pulls: [],
    test: null,
  };
}
