import { z } from "zod";
import { isBesideTheProduct, isTestPath, mayBeShipped } from "../languages/test-paths";
import { signedLines } from "../patch/hunks";
import { filesOf } from "../patch/parse";

export const changesSchema = z.enum(["source_and_tests", "source_only", "no_source", "unknown"]);
export type Changes = z.infer<typeof changesSchema>;

const PROSE = /\.(md|mdx|rst|adoc|png|jpe?g|gif|svg)$/i;
const NOTICE = /(^|\/)(licen[cs]e|notice|authors|changelog|readme|codeowners)(\.txt)?$/i;
const DOCS_OR_CI = /^(docs?|\.github|\.circleci|\.changeset|\.devcontainer|\.vscode)\//i;
const TOOLING = /(^|\/)\.(gitignore|gitattributes|editorconfig|gitlab-ci\.yml|travis\.yml|pre-commit-config\.yaml)$/;
// An agent's prompts are often Markdown, and are part of its harness.
const PROMPT = /prompt|(^|\/)skill\.md$/i;

/** Anything that can change what the program does: not a test, documentation or CI. */
export function isSourcePath(path: string): boolean {
  if (isTestPath(path) || DOCS_OR_CI.test(path) || NOTICE.test(path) || TOOLING.test(path)) return false;
  return !PROSE.test(path) || (/\.md$/i.test(path) && PROMPT.test(path));
}

export const isLockfile = (path: string): boolean => /(\.lock|-lock\.(json|yaml)|go\.sum)$/.test(path);

export function changesIn(paths: readonly string[]): Changes {
  if (paths.length === 0) return "unknown";
  if (paths.some(isSourcePath)) return paths.some(isTestPath) ? "source_and_tests" : "source_only";
  // Only fetching shows whether the package ships such a file, so it gets the benefit of the doubt.
  const inDoubt = paths.filter(mayBeShipped);
  if (inDoubt.length > 0 && inDoubt.length < paths.filter(isTestPath).length) return "source_and_tests";
  return inDoubt.some((path) => /\/test\.\w+$/.test(path)) ? "source_only" : "no_source";
}

export interface PatchedFile {
  path: string;
  added: string[];
  removed: string[];
  /** As much of the buggy file as the patch shows. */
  before: string;
}

/** Whether a file can change a program's behaviour, as prompts and settings do too. */
export const affectsBehaviour = ({ path }: { path: string }): boolean => isSourcePath(path) && !isLockfile(path);

const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|requirements[\w.-]*\.txt|Cargo\.toml|go\.mod|pom\.xml|Makefile|Dockerfile|mkdocs\.yml|pnpm-workspace\.yaml|tsconfig[\w.-]*\.json)$/;

/** Whether it is the program's own, and neither a manifest nor an example. */
export const isOfProduct = (file: { path: string }): boolean =>
  affectsBehaviour(file) && !MANIFEST.test(file.path) && !isBesideTheProduct(file.path.replace(/(^|\/)src\/.*/, ""));

/** What a gold patch changes in the program. A test's name there is that of a file which the package ships. */
export function patchedFiles(patch: string): PatchedFile[] {
  return filesOf(patch)
    .filter((file) => affectsBehaviour(file) || mayBeShipped(file.path))
    .map((file) => ({
      path: file.path,
      added: signedLines(file, "+"),
      removed: signedLines(file, "-"),
      before: signedLines(file, "-", " ").join("\n"),
    }));
}
