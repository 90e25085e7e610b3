import { z } from "zod";
import type { Trees } from "./tree";

export const languageSchema = z.enum(["node", "python", "java", "rust", "go"]);
export type Language = z.infer<typeof languageSchema>;

const toolchainSchema = z.object({ language: languageSchema, version: z.string() });
export type Toolchain = z.infer<typeof toolchainSchema>;

const stepSchema = z.object({
  why: z.string(),
  run: z.string(),
  needs: z.array(z.string()).optional().describe("The only workspace files that it reads, so its layer can be shared"),
});
export type Step = z.infer<typeof stepSchema>;

/**
 * How to build an environment and run its tests. Commands start in the workspace and keep what they install
 * outside it in `../env`, so the same text runs in a container (`/testbed`, `/env`) and in any local folder.
 */
export const recipeSchema = z.object({
  toolchain: toolchainSchema,
  as_of: z.string().describe("No dependency published after this moment is installed"),
  steps: z.array(stepSchema),
  variables: z
    .record(z.string(), z.string())
    .optional()
    .describe("Set in the image. They come from a model's revision or an imported Dockerfile"),
  revised: z
    .union([z.boolean(), z.literal("by_hand")])
    .optional()
    .describe(
      "True where a model wrote its steps, and by_hand where a curator's Dockerfile stands in for them. Either is built only in a container",
    ),
  runner: z.string(),
  test_command: z.string(),
  test_folders: z
    .array(z.object({ folder: z.string(), test_command: z.string() }))
    .optional()
    .describe("Where the runner starts, and how. A test belongs to the deepest folder that holds it"),
  rebuild_command: z.string().optional().describe("Run after a patch, where the tests load built output"),
  own_paths: z.array(z.string()).optional().describe("The runner's config and setup files, which no patch may change"),
});
export type Recipe = z.infer<typeof recipeSchema>;

/** A recipe as rules plan it. They may offer a smaller install to try first. */
export interface Plan extends Recipe {
  lean?: {
    steps: Step[];
    skips_build?: boolean;
    /** The names of the tests that the fix adds or changes, which must all pass in it. Without these, none may fail. */
    must_pass?: string[];
  };
}

/** What a repository's recipe is planned from. */
export interface TestedFix extends Trees {
  /** The content of each test file to run, by path. */
  tests: Readonly<Record<string, string>>;
  asOf: string;
}

/** The end of the fix's day in UTC, so that packages published together with it are included. */
export function dependencyCutoff(fixedAt: string): string {
  const day = new Date(fixedAt);
  day.setUTCDate(day.getUTCDate() + 1);
  return `${day.toISOString().slice(0, 10)}T00:00:00Z`;
}

/** Commands with one cutoff in the place of another, whether they spell it as a date or in seconds. */
export function withCutoff(commands: string, from: string, to: string): string {
  const seconds = (moment: string): string => String(Date.parse(moment) / 1000);
  return commands.replaceAll(from, to).replaceAll(seconds(from), seconds(to));
}
