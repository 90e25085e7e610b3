import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { CouldNotRun, messageOf } from "../../errors";
import { continued, word } from "../../shell";
import { firstLine, squeezeSpaces } from "../../text";
import type { Manifests, Recipe } from "../recipe";
import type { Tree } from "../tree";

const REQUIREMENTS_FILE = /^((dev|tests?)[-_]requirements|requirements([-_/](dev|tests?))?|tests?\/requirements)\.txt$/;
const PYTHON_MANIFESTS = new RegExp(`^(pyproject\\.toml|setup\\.py|setup\\.cfg)$|${REQUIREMENTS_FILE.source}`);

// uv, unlike the pip of most base images, can resolve as of a date.
const UV = "uv==0.13.15";
// Older versions of the tools that build and test a project can't install it editable, or crash on a current Python.
const TOOLS_NO_OLDER_THAN = "2023-12-01T00:00:00Z";
const TOOLS = ["setuptools", "wheel", "flit-core", "poetry-core", "pytest", "pluggy", "exceptiongroup", "tomli"];
const TEST_GROUPS = ["test", "tests", "testing", "dev"];

const byName = z.record(z.string(), z.unknown());

const pyprojectSchema = z.object({
  project: z
    .object({
      "requires-python": z.string().optional(),
      dependencies: z.array(z.string()).default([]),
      "optional-dependencies": z.record(z.string(), z.array(z.string())).default({}),
    })
    .optional(),
  "build-system": z.unknown().optional(),
  "dependency-groups": z.record(z.string(), z.array(z.unknown())).default({}),
  tool: z
    .object({
      uv: z.object({ "dev-dependencies": z.array(z.string()).optional() }).optional(),
      poetry: z
        .object({
          "dev-dependencies": byName.optional(),
          group: z.record(z.string(), z.object({ dependencies: byName.optional() })).optional(),
        })
        .optional(),
    })
    .catch({}),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

function parsePyproject(files: Manifests): Pyproject {
  try {
    return pyprojectSchema.parse(parseToml(files["pyproject.toml"] ?? ""));
  } catch (error) {
    throw new CouldNotRun("unsupported", `The project's pyproject.toml can't be read: ${firstLine(messageOf(error))}`);
  }
}

/** One that the packages of the day had wheels for, or the nearest that `requires-python` allows. */
export function pythonVersion(asOf: string, requirement = ""): string {
  const usual = asOf >= "2023" ? 11 : asOf >= "2022" ? 10 : 9;
  let least = 0;
  let most = Number.POSITIVE_INFINITY;
  for (const [, operator = "", digits, patch] of requirement.matchAll(/([<>=~]=|[<>])\s*3\.(\d+)(\.[\d*]+)?/g)) {
    const minor = Number(digits);
    if (!operator.startsWith("<")) least = Math.max(least, minor);
    if (operator.startsWith("<")) most = Math.min(most, operator === "<" ? minor - 1 : minor);
    if (operator === "==" || (operator === "~=" && patch)) most = Math.min(most, minor);
  }
  return `3.${Math.max(least, Math.min(usual, most))}`;
}

const requirementFiles = (files: Manifests): string[] =>
  Object.keys(files)
    .filter((path) => REQUIREMENTS_FILE.test(path))
    .sort();

/** Each named requirement that an install of these manifests covers, by normalised name. */
function requirementsOf(files: Manifests): Map<string, string> {
  const { project, "dependency-groups": groups } = parsePyproject(files);
  const lines = [
    ...(project?.dependencies ?? []),
    ...TEST_GROUPS.flatMap((name) => [...(project?.["optional-dependencies"][name] ?? []), ...(groups[name] ?? [])]),
    ...requirementFiles(files).flatMap((path) => files[path]?.split("\n") ?? []),
  ];
  const named = new Map<string, string>();
  for (const line of lines) {
    const requirement = typeof line === "string" ? squeezeSpaces(line.replace(/(#|\\|\s--hash).*/s, "")) : "";
    const name = /^[a-z0-9][\w.-]*/i.exec(requirement)?.[0];
    if (name) named.set(name.toLowerCase().replace(/[_.]/g, "-"), requirement);
  }
  return named;
}

/** Test dependencies in a tool's own table. Poetry's ranges aren't pip's, so the date alone picks their versions. */
function toolRequirements({ tool: { uv, poetry } }: Pyproject): string[] {
  const tables = [poetry?.["dev-dependencies"], ...TEST_GROUPS.map((name) => poetry?.group?.[name]?.dependencies)];
  const named = [...(uv?.["dev-dependencies"] ?? []), ...tables.flatMap((table) => Object.keys(table ?? {}))];
  return named.filter((requirement) => /^\w/.test(requirement) && requirement !== "pytest");
}

export const VIRTUAL_ENVIRONMENT = {
  why: "A virtual environment, with an installer that can go back in time.",
  run: `python3 -m venv ../env && ../env/bin/python -m pip install --quiet --no-cache-dir ${UV}`,
};

export function installAsOf(asOf: string): string[] {
  return [
    `../env/bin/uv pip install --no-cache --python ../env --exclude-newer ${asOf}`,
    ...(asOf < TOOLS_NO_OLDER_THAN
      ? TOOLS.map((tool) => `--exclude-newer-package ${tool}=${TOOLS_NO_OLDER_THAN}`)
      : []),
  ];
}

export function pythonRecipe(before: Manifests, after: Manifests, paths: readonly string[], asOf: string): Recipe {
  const pyproject = parsePyproject(before);
  const installable = Boolean(pyproject.project ?? pyproject["build-system"]) || "setup.py" in before;
  // setup.py can't be read without running it, and uv only warns of an extra that doesn't exist.
  const extras = TEST_GROUPS.filter((name) =>
    pyproject.project ? name in pyproject.project["optional-dependencies"] : true,
  );
  const known = requirementsOf(before);
  const needed = [...requirementsOf(after)];
  const addedByFix = needed.filter(([name]) => !known.has(name));
  const changedByFix = needed.filter(([name, requirement]) => known.has(name) && known.get(name) !== requirement);
  const install = installAsOf(asOf);

  const targets = [
    ...(installable ? [`--editable ${word(extras.length > 0 ? `.[${extras.join(",")}]` : ".")}`] : []),
    ...TEST_GROUPS.filter((name) => name in pyproject["dependency-groups"]).map((name) => `--group ${name}`),
    ...requirementFiles(before).map((path) => `--requirements ${word(path)}`),
    ...toolRequirements(parsePyproject(after)).map(word),
    ...addedByFix.map(([, requirement]) => word(requirement)),
    "pytest",
  ];
  const needsSourcePath = !installable && paths.some((path) => path.startsWith("src/"));

  return {
    toolchain: { language: "python", version: pythonVersion(asOf, pyproject.project?.["requires-python"]) },
    as_of: asOf,
    steps: [
      VIRTUAL_ENVIRONMENT,
      {
        why: "The project and its test dependencies, as they were on the day of the fix.",
        run: continued([...install, ...targets]),
      },
      ...(changedByFix.length > 0
        ? [
            {
              why: "One build serves before and after, so it has the versions that the fix asks for.",
              run: continued([...install, ...changedByFix.map(([, requirement]) => word(requirement))]),
            },
          ]
        : []),
    ],
    runner: "pytest",
    test_command: `../env/bin/python -m pytest${needsSourcePath ? " -o pythonpath=src" : ""}`,
  };
}

async function manifestsOf(tree: Tree): Promise<Manifests> {
  const paths = [...tree.paths].filter((path) => PYTHON_MANIFESTS.test(path));
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await tree.read(path)])));
}

/** The recipe for a Python repository, given the content of its tests by path. */
export async function pythonRepositoryRecipe(
  { before, after }: { before: Tree; after: Tree },
  _tests: Readonly<Record<string, string>>,
  asOf: string,
): Promise<Recipe> {
  return pythonRecipe(await manifestsOf(before), await manifestsOf(after), [...before.paths], asOf);
}
