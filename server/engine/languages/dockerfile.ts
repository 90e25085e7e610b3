import { jsonIfAny, words } from "../base";
import { buildVariables, officialImage } from "./list";
import type { Recipe, Step } from "./recipe";

export const WORKSPACE_ARCHIVE = "workspace.tar.gz";

const FROM = `FROM \${BASE_IMAGE}`;
const ADD_WORKSPACE = `ADD ${WORKSPACE_ARCHIVE} /testbed/\nWORKDIR /testbed`;

const instruction = ({ why, run }: Step): string => `# ${why}\nRUN ${run}`;

/** The steps up to the first that fails the test, and the rest. */
function leading(steps: readonly Step[], test: (step: Step) => boolean): [Step[], Step[]] {
  const end = steps.findIndex((step) => !test(step));
  return end < 0 ? [[...steps], []] : [steps.slice(0, end), steps.slice(end)];
}

interface Parts {
  /** They read no file of the workspace. */
  tools: Step[];
  /** They read only the files that they name. */
  dependencies: Step[];
  own: Step[];
}

export function partsOf({ steps }: Recipe): Parts {
  const [shared, own] = leading(steps, ({ needs }) => needs !== undefined);
  const [tools, dependencies] = leading(shared, ({ needs }) => needs?.length === 0);
  return { tools, dependencies, own };
}

const manifestsOf = (steps: readonly Step[]): string[] => [...new Set(steps.flatMap(({ needs = [] }) => needs))].sort();
const startOf = ({ toolchain }: Recipe): string => `ARG BASE_IMAGE=${officialImage(toolchain)}\n${FROM}`;
const joined = (blocks: readonly string[]): string => `${blocks.join("\n\n")}\n`;

const settingsOf = ({ toolchain, variables = {} }: Recipe): string[] => [
  ...Object.entries(buildVariables(toolchain)).map(([name, value]) => `ARG ${name}=${value}`),
  ...Object.entries(variables).map(([name, value]) => `ENV ${name}=${JSON.stringify(value)}`),
];

const withWorkspace = (own: readonly Step[]): string[] => [
  `# The buggy code, as a git repository of one commit.\n${ADD_WORKSPACE}`,
  ...own.map(instruction),
];

/** Steps that name the files they need come before the code, so commits that agree in those files share the layers. */
export function renderDockerfile(recipe: Recipe): string {
  const { tools, dependencies, own } = partsOf(recipe);
  const manifests = manifestsOf(dependencies);
  const pickManifests = `RUN mkdir /manifests && cp -L --parents -- ${words(manifests)} /manifests`;
  const start = startOf(recipe);
  return joined([
    ...(manifests.length > 0 ? [`${start} AS workspace\n${ADD_WORKSPACE}\n${pickManifests}`, FROM] : [start]),
    ...settingsOf(recipe),
    ...(tools.length + dependencies.length > 0 ? ["WORKDIR /testbed"] : []),
    ...tools.map(instruction),
    ...(manifests.length > 0 ? ["COPY --from=workspace /manifests/ ./"] : []),
    ...dependencies.map(instruction),
    ...withWorkspace(own),
  ]);
}

/** The folder of a shared build's context that holds its manifests. */
export const MANIFESTS_FOLDER = "manifests";

export interface SharedBuild {
  dockerfile: string;
  /** The workspace's files that it reads, and that no build before it has. */
  manifests: string[];
  /** Whether it installs most of the dependencies. */
  isMain: boolean;
}

/**
 * The same steps as separate builds, each on the one before: those that commits can share, and then the commit's own.
 * An install has a build to itself, so that a change in a later one doesn't repeat it.
 */
export function renderBuilds(recipe: Recipe): { shared: SharedBuild[]; own: string } {
  const parts = partsOf(recipe);
  // Where no step reads a manifest, the last one after the installer's names the dependencies itself.
  const installs = parts.dependencies.length > 0 ? parts.dependencies : parts.tools.slice(1).slice(-1);
  const tools = parts.tools.filter((step) => !installs.includes(step));
  const dockerfileOf = (...blocks: string[]): string => joined([startOf(recipe), ...settingsOf(recipe), ...blocks]);
  function buildOf(steps: readonly Step[], earlier: readonly Step[]): SharedBuild {
    const known = new Set(manifestsOf(earlier));
    const manifests = manifestsOf(steps).filter((path) => !known.has(path));
    const copying = manifests.length > 0 ? [`COPY ${MANIFESTS_FOLDER}/ ./`] : [];
    const dockerfile = dockerfileOf("WORKDIR /testbed", ...copying, ...steps.map(instruction));
    return { dockerfile, manifests, isMain: steps[0] === installs[0] };
  }
  return {
    shared: [
      ...(tools.length > 0 ? [buildOf(tools, [])] : []),
      ...installs.map((step, index) => buildOf([step], installs.slice(0, index))),
    ],
    own: dockerfileOf(...withWorkspace(parts.own)),
  };
}

const CONTINUES = /\\[ \t]*\n$/;
const IS_BLANK = /^\s*(#|$)/;
const GAP = String.raw`(?:[ \t]|\\[ \t]*\n(?:[ \t]*(?:#[^\n]*)?\n)*)`;
const RUN = new RegExp(String.raw`^([ \t]*RUN${GAP}+)((?:--\S+${GAP}+)*)(.*)$`, "is");

interface Instruction {
  /** With its continuation lines and its last newline. */
  text: string;
  heredocs: string;
}

/** A Dockerfile in pieces that join up to it again. A comment or an empty line is a piece too. */
export function instructionsOf(dockerfile: string): Instruction[] {
  const lines = dockerfile.split(/(?<=\n)/);
  const trimmed = lines.map((line) => line.trim());
  const lastAt = new Map(trimmed.map((line, at) => [line, at]));
  const instructions: Instruction[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const goesOn = (line = ""): boolean => CONTINUES.test(line) || IS_BLANK.test(line);
    const isInstruction = !IS_BLANK.test(lines[start] ?? "");
    while (isInstruction && end < lines.length && goesOn(lines[end - 1])) end++;
    const text = lines.slice(start, end).join("");
    const firstOfHeredocs = end;
    for (const [, word = ""] of isInstruction ? text.matchAll(/<<-?["']?(\w+)/g) : []) {
      if ((lastAt.get(word) ?? -1) >= end) end = trimmed.indexOf(word, end) + 1;
    }
    instructions.push({ text, heredocs: lines.slice(firstOfHeredocs, end).join("") });
  }
  return instructions;
}

export function execArguments(command: string): unknown[] | null {
  const parsed = jsonIfAny(command.replace(/\\[ \t]*\n/g, ""));
  return Array.isArray(parsed) ? parsed : null;
}

export const hasRunSteps = (dockerfile: string): boolean =>
  instructionsOf(dockerfile).some(({ text }) => RUN.test(text));

/** Gives every RUN these flags and a shell command to run first, in whichever form it is written. */
export function prefixRunSteps(dockerfile: string, flags: string, first: string): string {
  const prefixed = instructionsOf(dockerfile).map(({ text, heredocs }) => {
    const [, keyword, ownFlags, command] = RUN.exec(text) ?? [];
    if (command === undefined) return text + heredocs;
    const start = `${keyword}${flags && `${flags} `}${ownFlags}`;
    const exec = execArguments(command);
    if (exec) return `${start}${JSON.stringify(["/bin/sh", "-c", `${first} && "$@"`, "sh", ...exec])}\n`;
    const isScript = /^<<\S+\s*$/.test(command);
    if (!isScript) return `${start}${first} && ${command}${heredocs}`;
    // A script for another interpreter can't take a line of shell.
    return start + command + (heredocs.startsWith("#!") ? "" : `${first}\n`) + heredocs;
  });
  return prefixed.join("");
}

/** Puts this instruction after every FROM. */
export function startEachStage(dockerfile: string, instruction: string): string {
  return instructionsOf(dockerfile.replace(/\n?$/, "\n"))
    .map(({ text, heredocs }) => text + heredocs + (/^\s*FROM\s/i.test(text) ? `${instruction}\n` : ""))
    .join("");
}

/** What `ARG BASE_IMAGE=` names, or another argument. */
export function defaultBaseImage(dockerfile: string, argument = "BASE_IMAGE"): string | undefined {
  const defaults = dockerfile.matchAll(/^[ \t]*ARG[ \t]+(\w+)=["']?([^\s"']+)/gim);
  return Array.from(defaults).find(([, name]) => name?.toUpperCase() === argument.toUpperCase())?.[2];
}

/** The image that the last stage starts from, or undefined where there is no FROM. */
export function startingImage(dockerfile: string, baseImage: string): string | undefined {
  const stages = new Map<string, string>();
  let image: string | undefined;
  for (const { text } of instructionsOf(dockerfile)) {
    const words = text.split(/[\s\\]+/).filter((word) => word !== "" && !word.startsWith("--"));
    const [keyword = "", from, , name] = words;
    if (keyword.toUpperCase() !== "FROM" || !from) continue;
    image = stages.get(from.toLowerCase()) ?? from.replace(/\$\{BASE_IMAGE\}|\$BASE_IMAGE\b/, () => baseImage);
    if (name) stages.set(name.toLowerCase(), image);
  }
  return image;
}
