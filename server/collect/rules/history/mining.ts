import { z } from "zod";
import { isTestPath, languageOf } from "../../../engine/languages";
import type { ChangedFile, RepositoryLog } from "../../../engine/ports";
import { affectsBehaviour, cleanTitle, repository } from "../../../engine/task";
import { closedByMessage } from "../github/closing";
import { readDate } from "../imports/dates";
import { type Lead, UNKNOWN_FIX, UNKNOWN_ISSUE } from "../lead";
import type { Landed } from "./landings";

/** Public repositories of agent harnesses whose fixes often come with tests. */
export const WELL_KNOWN_REPOSITORIES = [
  "openai/openai-agents-python",
  "openai/openai-agents-js",
  "huggingface/smolagents",
  "pydantic/pydantic-ai",
  "strands-agents/sdk-python",
  "langchain-ai/langgraph",
  "modelcontextprotocol/python-sdk",
  "modelcontextprotocol/typescript-sdk",
];

export const DEFAULT_FIXES_A_DAY = 10;

const sinceSchema = z.string().transform((text, issues) => {
  const reading = readDate(text);
  if ("date" in reading) return new Date(reading.date).toISOString();
  issues.addIssue({ code: "custom", message: reading.problem });
  return z.NEVER;
});

export const fixesADaySchema = z
  .int()
  .min(0)
  .max(1000)
  .describe(
    "Follows it: on discovery's schedule, its new fixes are read, and up to so many a day are verified. 0 stops",
  );

export const mineRequestSchema = z.object({
  repository: repository.max(2000).describe("A git URL, a folder's full path, or owner/name on GitHub"),
  since: sinceSchema.optional().describe("Commits from before this date are not read"),
  limit: z.int().positive().optional().describe("Only so many of the newest fixes"),
  reproduce: z.boolean().default(false).describe("Also verifies each, without waiting for the judge or for triage"),
  follow: fixesADaySchema.optional(),
});
export type MineRequest = z.infer<typeof mineRequestSchema>;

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
