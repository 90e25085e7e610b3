import { z } from "zod";
import { clip, squeezeSpaces } from "../../engine/base";
import { changedSources } from "../../engine/checks";
import { type Recipe, renderDockerfile, type Step, withCutoff } from "../../engine/languages";
import type { VersionContent } from "../../engine/task";

export const NEARBY_DAYS = 30;

/** A date stands in a step as text, or as seconds since 1970. */
function asOf(recipe: Recipe, date: string): Recipe {
  const steps = recipe.steps.map((step) => ({
    ...step,
    run: withCutoff(step.run, recipe.as_of, date),
  }));
  return { ...recipe, as_of: date, steps };
}

/** One recipe's way of running tests, in another's environment. */
export function inEnvironmentOf(own: Recipe, other: Recipe): Recipe {
  const { toolchain, as_of, steps, variables, revised } = other;
  const { variables: _variables, revised: _revised, rebuild_command: ownRebuild, ...rest } = own;
  // Output that the steps build must be built again after a patch, and none can be where they build nothing.
  const rebuild_command = other.rebuild_command && (ownRebuild ?? other.rebuild_command);
  return {
    ...rest,
    toolchain,
    as_of,
    steps,
    ...(rebuild_command && { rebuild_command }),
    ...(variables && { variables }),
    ...(revised && { revised }),
  };
}

/**
 * A verified neighbour's environment, where it has something to offer: a model's repair, or layers that are already
 * built. Its date is kept only if it is the earlier one, since a later day's packages could hold the fix.
 */
export function borrowRecipe(own: Recipe, neighbour: Recipe): Recipe | null {
  // Its steps don't say what verified, and a curator's Dockerfile is written for one commit.
  if (neighbour.revised === "by_hand") return null;
  if (neighbour.runner !== own.runner || neighbour.test_command !== own.test_command) return null;
  const borrowed = inEnvironmentOf(own, neighbour.as_of > own.as_of ? asOf(neighbour, own.as_of) : neighbour);
  const dockerfile = renderDockerfile(borrowed);
  if (dockerfile === renderDockerfile(own)) return null;
  return neighbour.revised || dockerfile === renderDockerfile(asOf(own, borrowed.as_of)) ? borrowed : null;
}

/** Whether the two install and run the tests alike, but for their dates. */
export function isSameEnvironment(own: Recipe, other: Recipe): boolean {
  const isRunAlike = own.runner === other.runner && own.test_command === other.test_command;
  const isByHand = own.revised === "by_hand" || other.revised === "by_hand";
  return isRunAlike && !isByHand && renderDockerfile(own) === renderDockerfile(asOf(other, own.as_of));
}

export function withRecipe(content: VersionContent, recipe: Recipe): VersionContent {
  return { ...content, recipe, dockerfile: renderDockerfile(recipe) };
}

/** The parts of a Dockerfile that a model may write. Where it starts from and what is copied in are not among them. */
export const environmentSchema = z.object({
  toolchain_version: z.string(),
  variables: z.array(z.object({ name: z.string(), value: z.string() })),
  steps: z.array(z.object({ why: z.string(), run: z.string() })),
});
type EnvironmentRevision = z.infer<typeof environmentSchema>;

const MOST = { steps: 30, variables: 30, characters: 8000 };
const SHORTEST_TELLING_LINE = 20;

const oneLine = (command: string): string => command.replace(/[ \t]?\\\r?\n[ \t]*/g, " ").trim();

export function environmentOf({ toolchain, variables = {}, steps }: Recipe): EnvironmentRevision {
  return {
    toolchain_version: toolchain.version,
    variables: Object.entries(variables).map(([name, value]) => ({ name, value })),
    steps: steps.map(({ why, run }) => ({ why, run: oneLine(run) })),
  };
}

/** A step that is left as it was keeps its layer. */
export function revisedRecipe(recipe: Recipe, { toolchain_version, variables, steps }: EnvironmentRevision): Recipe {
  const stepOf = ({ why, run }: Step): Step =>
    recipe.steps.find((known) => oneLine(known.run) === oneLine(run)) ?? {
      why: clip(squeezeSpaces(why.replace(/[\p{Cc}\\]/gu, " ")), 200).toWellFormed(),
      run: oneLine(run),
    };
  return {
    ...recipe,
    toolchain: { ...recipe.toolchain, version: toolchain_version },
    variables: Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    steps: steps.map(stepOf),
    revised: true,
  };
}

/** Why it would be more than one RUN instruction, or one with options. */
function whyMalformed(command: string): string | null {
  if (command === "" || command.length > MOST.characters) return `is empty or over ${MOST.characters} characters`;
  if (/\p{Cc}|\\$/u.test(command)) return "is not one line. Join commands with &&";
  return /^-|<</.test(command) ? "has an option of RUN or a here-document" : null;
}

/** What can be told from the text alone. The built image is checked too. */
export function whyRefused(
  revision: EnvironmentRevision,
  { recipe, repo, source }: Pick<VersionContent, "recipe" | "repo" | "source">,
  goldPatch: string,
): string | null {
  const { toolchain_version, variables, steps } = revision;
  if (!/^\d{1,3}(\.\d{1,3}){0,2}$/.test(toolchain_version)) return "Its toolchain version is not a number.";
  if (steps.length > MOST.steps || variables.length > MOST.variables) {
    return `It has more than ${MOST.steps} steps or variables.`;
  }
  const odd = variables.find(({ name, value }) => !/^[A-Z_]\w{0,99}$/i.test(name) || !/^[ -~]{0,2000}$/.test(value));
  if (odd) return `The variable ${clip(odd.name, 60)} needs a plain name, and a value of printable ASCII.`;

  const known = new Set(recipe.steps.map(({ run }) => oneLine(run)));
  const commands = steps.map(({ run }) => oneLine(run)).filter((run) => !known.has(run));
  for (const command of commands) {
    const fault = whyMalformed(command);
    if (fault) return `The step "${clip(squeezeSpaces(command), 80)}" ${fault}.`;
  }

  const text = [...commands, ...variables.map(({ value }) => value)].join("\n");
  const fetchesProject =
    new RegExp(`[/:]${repo.replace(/\W/g, "\\$&")}(?![\\w-])`, "i").test(text) ||
    (source.fix_commit !== null && text.includes(source.fix_commit.slice(0, 7))) ||
    /\bgit\s+(-C\s+\S+\s+)?(fetch|pull|cherry-pick)\b/.test(text);
  if (fetchesProject) return "It fetches the project's repository, whose later history holds the fix.";
  if (/(site|user)customize/.test(text)) return "It has Python run code of its own at every start.";
  const copied = changedSources(goldPatch)
    .flatMap(({ added }) => added)
    .find((line) => line.length >= SHORTEST_TELLING_LINE && !/^(import|from|use) /.test(line) && text.includes(line));
  return copied ? "It holds a line of the fix." : null;
}
