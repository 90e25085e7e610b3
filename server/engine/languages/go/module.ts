import { posix } from "node:path";
import { minorsOf } from "../compiled";
import type { Tree } from "../tree";

export interface GoModule {
  name?: string;
  go?: string;
  toolchain?: string;
  /** Each module that is downloaded, as PATH@VERSION. */
  requires: string[];
  usesLocalModules: boolean;
  /** From go.sum: the modules whose code it names, and those of which it names only go.mod. */
  sums: { code: string[]; manifestOnly: string[] };
}

const VERSIONED = /^[a-z\d][\w.~/-]*@v[\w.+-]+$/i;

/** The words of each directive, with a block's verb put before each of its lines. */
function directivesOf(text: string): string[][] {
  let block: string[] = [];
  return text.split("\n").flatMap((line) => {
    const parts: string[] = line.replace(/\/\/.*/, "").match(/[()]|[^\s"()]+/g) ?? [];
    if (parts.at(-1) === "(" || parts[0] === ")") block = parts.slice(0, -1);
    else if (parts.length > 0) return [[...block, ...parts]];
    return [];
  });
}

/** Reads a go.mod or a go.work, and the go.sum beside it. */
export async function readGoModule(tree: Tree, path: string): Promise<GoModule> {
  const directives = directivesOf((await tree.read(path)) ?? "");
  const all = (verb: string): string[][] => directives.filter(([first]) => first === verb).map((each) => each.slice(1));
  const replacements = new Map(all("replace").map((parts) => [parts[0], parts.slice(parts.indexOf("=>") + 1)]));
  const requires = all("require").map((parts) => (replacements.get(parts[0]) ?? parts).join("@"));

  const sumLines = directivesOf((await tree.read(posix.join(posix.dirname(path), "go.sum"))) ?? "");
  const summed = sumLines.map(([name, version]) => `${name}@${version}`);
  const code = new Set(summed.filter((each) => VERSIONED.test(each)));
  const manifests = summed.map((each) => each.replace(/\/go\.mod$/, "")).filter((each) => VERSIONED.test(each));
  return {
    name: all("module")[0]?.[0],
    go: all("go")[0]?.[0],
    toolchain: all("toolchain")[0]?.[0],
    requires: requires.filter((each) => VERSIONED.test(each)),
    usesLocalModules: [...replacements.values()].some((target) => target.length === 1),
    sums: { code: [...code], manifestOnly: manifests.filter((each) => !code.has(each)) },
  };
}

// The first whose `go test -json` tells results from printed text. It has a bookworm image.
const OLDEST = 20;

/** Go 1.20 came out in February 2023, and another has every August and February since. */
function releasedBy(asOf: string): number {
  const date = new Date(asOf);
  return OLDEST + Math.floor(((date.getUTCFullYear() - 2023) * 12 + date.getUTCMonth() - 2) / 6);
}

/** The `toolchain` line, else the newest in CI, else the `go` line, else the day's. Never below a `go` line. */
export function goVersion(modules: readonly GoModule[], inWorkflows: readonly string[], asOf: string): string {
  const current = releasedBy(asOf);
  const required = minorsOf(modules.map(({ go }) => go));
  const tested = minorsOf(inWorkflows.map((version) => (version === "stable" ? `1.${current}` : version)));
  const asked = [minorsOf(modules.map(({ toolchain }) => toolchain)), tested, required].find(({ length }) => length);
  // A project may adopt a version in the month of its release, but not one that doesn't exist.
  return `1.${Math.max(OLDEST, Math.min(current + 1, Math.max(...(asked ?? [current]), ...required)))}`;
}
