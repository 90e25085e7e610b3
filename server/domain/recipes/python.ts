import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { CouldNotRun, messageOf } from "../errors";
import { continued, word } from "../shell";
import { firstLine, squeezeSpaces } from "../text";
import type { Manifests, Recipe } from "./recipe";

const REQUIREMENTS_FILE = /^((dev|tests?)[-_]requirements|requirements([-_/](dev|tests?))?|tests?\/requirements)\.txt$/;
export const PYTHON_MANIFESTS = new RegExp(`^(pyproject\\.toml|setup\\.py|setup\\.cfg)$|${REQUIREMENTS_FILE.source}`);

// uv, unlike the pip of most base images, can resolve as of a date.
const UV = "uv==0.13.15";
const DEFAULT_MINOR = 11;
const TEST_GROUPS = ["test", "tests", "testing", "dev"];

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
});
type Pyproject = z.infer<typeof pyprojectSchema>;

function parsePyproject(files: Manifests): Pyproject {
  try {
    return pyprojectSchema.parse(parseToml(files["pyproject.toml"] ?? ""));
  } catch (error) {
    throw new CouldNotRun("unsupported", `The project's pyproject.toml can't be read: ${firstLine(messageOf(error))}`);
  }
}

/** The default, or the nearest version to it that `requires-python` allows. An image has its minor's last patch. */
function pythonVersion(requirement = ""): string {
  let least = 0;
  let most = Number.POSITIVE_INFINITY;
  for (const [, operator = "", digits, patch] of requirement.matchAll(/([<>=~]=|[<>])\s*3\.(\d+)(\.[\d*]+)?/g)) {
    const minor = Number(digits);
    if (!operator.startsWith("<")) least = Math.max(least, minor);
    if (operator.startsWith("<")) most = Math.min(most, operator === "<" ? minor - 1 : minor);
    if (operator === "==" || (operator === "~=" && patch)) most = Math.min(most, minor);
  }
  return `3.${Math.max(least, Math.min(DEFAULT_MINOR, most))}`;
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

export function pythonRecipe(before: Manifests, after: Manifests, paths: readonly string[], asOf: string): Recipe {
  const pyproject = parsePyproject(before);
  const installable = Boolean(pyproject.project ?? pyproject["build-system"]) || "setup.py" in before;
  // setup.py can't be read without running it, and uv only warns of an extra that doesn't exist.
  const extras = TEST_GROUPS.filter((name) =>
    pyproject.project ? name in pyproject.project["optional-dependencies"] : true,
  );
  const known = requirementsOf(before);
  const addedByFix = [...requirementsOf(after)].filter(([name]) => !known.has(name));

  const targets = [
    ...(installable ? [`--editable ${word(extras.length > 0 ? `.[${extras.join(",")}]` : ".")}`] : []),
    ...TEST_GROUPS.filter((name) => name in pyproject["dependency-groups"]).map((name) => `--group ${name}`),
    ...requirementFiles(before).map((path) => `--requirements ${word(path)}`),
    ...addedByFix.map(([, requirement]) => word(requirement)),
    "pytest",
  ];
  const needsSourcePath = !installable && paths.some((path) => path.startsWith("src/"));

  return {
    toolchain: { language: "python", version: pythonVersion(pyproject.project?.["requires-python"]) },
    as_of: asOf,
    steps: [
      {
        why: "A virtual environment, with an installer that can go back in time.",
        run: `python3 -m venv ../env && ../env/bin/python -m pip install --quiet --no-cache-dir ${UV}`,
      },
      {
        why: "The project and its test dependencies, as they were on the day of the fix.",
        run: continued([`../env/bin/uv pip install --no-cache --python ../env --exclude-newer ${asOf}`, ...targets]),
      },
    ],
    runner: "pytest",
    test_command: `../env/bin/python -m pytest${needsSourcePath ? " -o pythonpath=src" : ""}`,
  };
}
