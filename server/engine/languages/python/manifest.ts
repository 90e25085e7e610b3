import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { squeezeSpaces } from "../../base";
import { orUnsupported, type Tree } from "../tree";
import { isRequirement, nameIn, normalisedName } from "./metadata";

const text = z.string().optional();
const variantSchema = z.union([z.string().transform((version) => ({ version })), z.looseObject({})]).pipe(
  z.object({
    version: text,
    python: text,
    platform: text,
    markers: text,
    git: text,
    rev: text,
    tag: text,
    branch: text,
    url: text,
    optional: z.boolean().optional(),
    extras: z.array(z.string()).optional(),
  }),
);
type Variant = z.infer<typeof variantSchema>;

const tableSchema = z
  .record(z.string(), z.union([z.array(variantSchema), variantSchema.transform((one) => [one])]).catch([]))
  .default({});
type TomlTable = z.infer<typeof tableSchema>;

const poetrySchema = z.object({
  name: text,
  "package-mode": z.boolean().optional(),
  dependencies: tableSchema,
  "dev-dependencies": tableSchema,
  group: z.record(z.string(), z.object({ dependencies: tableSchema })).default({}),
  extras: z.record(z.string(), z.array(z.string())).default({}),
});

/** One of Poetry's ranges as pip's clauses. pip has no "or", so alternatives leave the version open. */
export function clausesOf(range = ""): string[] {
  if (range.includes("|")) return [];
  return Array.from(squeezeSpaces(range).matchAll(/(\^|[<>=!~]=|[<>=~])?\s*(\d[\w.*+!-]*)/g)).flatMap(
    ([, operator, version = ""]) => {
      if (operator !== "^" && operator !== "~") return `${!operator || operator === "=" ? "==" : operator}${version}`;
      const parts = (/^[\d.]*\d/.exec(version)?.[0] ?? "").split(".").map(Number);
      const firstNonZero = parts.findIndex((part) => part > 0);
      const fixed =
        operator === "~" ? Math.min(1, parts.length - 1) : firstNonZero < 0 ? parts.length - 1 : firstNonZero;
      const limit = [...parts.slice(0, fixed), (parts[fixed] ?? 0) + 1];
      return [`>=${version.replace(/\.\*$/, "")}`, `<${limit.join(".")}`];
    },
  );
}

function requirementOf(name: string, variant: Variant): string {
  const { version, python, platform, markers, git, url, extras = [] } = variant;
  const conditions = [
    ...clausesOf(python).map((clause) =>
      clause.replace(/^(\D+)(.*)/, `python${/\..*\./.test(clause) ? "_full" : ""}_version $1 '$2'`),
    ),
    ...(platform ? [`sys_platform == '${platform}'`] : []),
    ...(markers ? [`(${markers})`] : []),
  ];
  const revision = variant.rev ?? variant.tag ?? variant.branch;
  const address = git ? `git+${git}${revision ? `@${revision}` : ""}` : url;
  return [
    name,
    extras.length > 0 ? `[${extras.join(",")}]` : "",
    address ? ` @ ${address}` : clausesOf(version).join(","),
    conditions.length > 0 ? ` ; ${conditions.join(" and ")}` : "",
  ].join("");
}

function requirementsOf(table: TomlTable, isWanted: (variant: Variant) => boolean = () => true): string[] {
  return Object.entries(table).flatMap(([name, variants]) =>
    name === "python" ? [] : variants.filter(isWanted).map((variant) => requirementOf(name, variant)),
  );
}

/** Poetry's tables, as the standard requirements that they stand for. */
function readPoetry(poetry: z.infer<typeof poetrySchema>): {
  requiresPython: string;
  dependencies: string[];
  extras: [string, string[]][];
  groups: [string, string[]][];
} {
  const groups = Object.entries(poetry.group).map(([name, { dependencies }]): [string, TomlTable] => [
    name,
    dependencies,
  ]);
  const all = requirementsOf(poetry.dependencies);
  return {
    requiresPython: clausesOf(poetry.dependencies.python?.[0]?.version).join(","),
    dependencies: requirementsOf(poetry.dependencies, ({ optional }) => !optional),
    extras: Object.entries(poetry.extras).map(([extra, names]) => [
      extra,
      all.filter((requirement) => names.map(normalisedName).includes(nameIn(requirement))),
    ]),
    groups: [["dev", poetry["dev-dependencies"]] as const, ...groups].map(([name, table]) => [
      name,
      requirementsOf(table),
    ]),
  };
}

/** What a folder's pyproject.toml, setup.cfg and setup.py say without being run. Names are normalised. */
export interface Project {
  folder: string;
  name: string | undefined;
  /** With no backend named, a project may be an application that was never meant to be built. */
  builds: "yes" | "perhaps" | "no";
  /** Whether only building it tells all that it requires. */
  isDynamic: boolean;
  isWorkspace: boolean;
  requiresPython: string;
  dependencies: string[];
  extras: Map<string, string[]>;
  groups: Map<string, string[]>;
  /** The extras and requirements of Hatch's test environments. */
  forHatch: { extras: string[]; requirements: string[] };
  overrides: string[];
  /** The packages that uv is told to take from a git repository. */
  fromGit: string[];
}

const HATCH_ENVIRONMENTS = ["hatch-test", "test", "default"];

const strings = z.array(z.string()).catch([]);
const groupSchema = z.array(z.union([z.string(), z.object({ "include-group": z.string() })])).catch([]);
const hatchEnvironmentSchema = z.object({ features: strings, dependencies: strings, "extra-dependencies": strings });

const pyprojectSchema = z.object({
  project: z
    .object({
      name: z.string().optional(),
      "requires-python": z.string().optional(),
      dynamic: strings,
      dependencies: strings,
      "optional-dependencies": z.record(z.string(), strings).default({}),
    })
    .optional(),
  "build-system": z.unknown().optional(),
  "dependency-groups": z.record(z.string(), groupSchema).default({}),
  tool: z
    .object({
      uv: z
        .object({
          package: z.boolean().optional(),
          workspace: z.unknown().optional(),
          "dev-dependencies": strings,
          "override-dependencies": strings,
          sources: z.record(z.string(), z.object({ git: text }).catch({})).catch({}),
        })
        .optional(),
      pdm: z.object({ "dev-dependencies": z.record(z.string(), strings).default({}) }).optional(),
      rye: z.object({ "dev-dependencies": strings }).optional(),
      hatch: z.object({ envs: z.record(z.string(), hatchEnvironmentSchema).catch({}) }).optional(),
      poetry: poetrySchema.optional(),
    })
    .catch({}),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

async function readPyproject(tree: Tree, path: string): Promise<Pyproject> {
  const text = await tree.read(path);
  return orUnsupported(path, () => pyprojectSchema.parse(parseToml(text ?? "")));
}

const tidy = (requirements: readonly string[]): string[] => requirements.map(squeezeSpaces).filter(isRequirement);

function byName(lists: readonly (readonly [string, readonly string[]])[]): Map<string, string[]> {
  const merged = new Map<string, string[]>();
  for (const [name, requirements] of lists) {
    const key = normalisedName(name);
    if (requirements.length > 0) merged.set(key, [...(merged.get(key) ?? []), ...tidy(requirements)]);
  }
  return merged;
}

function groupsOf({ "dependency-groups": groups, tool }: Pyproject): [string, string[]][] {
  const expand = (name: string, seen: Set<string>): string[] => {
    if (seen.has(name) || !Object.hasOwn(groups, name)) return [];
    seen.add(name);
    return (groups[name] ?? []).flatMap((each) =>
      typeof each === "string" ? each : expand(each["include-group"], seen),
    );
  };
  return [
    ...Object.keys(groups).map((name): [string, string[]] => [name, expand(name, new Set())]),
    ["dev", [...(tool.uv?.["dev-dependencies"] ?? []), ...(tool.rye?.["dev-dependencies"] ?? [])]],
    ...Object.entries(tool.pdm?.["dev-dependencies"] ?? {}),
  ];
}

/** A text that setup() is given, in place or through a constant. */
function argumentOfSetup(source: string, key: string): string | undefined {
  const call = source.slice(Math.max(source.lastIndexOf("setup("), 0));
  const [, text, constant] = new RegExp(`\\b${key} ?= ?(?:["']([^"'\\n]+)["']|(\\w{1,80}))`).exec(call) ?? [];
  return constant ? new RegExp(`^${constant} ?= ?["']([^"'\\n]+)["']`, "m").exec(source)?.[1] : text;
}

export async function readProject(tree: Tree, folder: string): Promise<Project> {
  const pyproject = await readPyproject(tree, posix.join(folder, "pyproject.toml"));
  const { project, tool } = pyproject;
  const poetry = tool.poetry && readPoetry(tool.poetry);
  const setupPy = await tree.read(posix.join(folder, "setup.py"));
  const setupCfg = (await tree.read(posix.join(folder, "setup.cfg"))) ?? "";
  const inSetup = (key: string): string | undefined =>
    new RegExp(`^${key} ?= ?(.+)`, "m").exec(setupCfg)?.[1]?.trim() ?? argumentOfSetup(setupPy ?? "", key);

  const name = project?.name ?? tool.poetry?.name ?? inSetup("name");
  const isApplication = tool.uv?.package === false || tool.poetry?.["package-mode"] === false;
  const hasBackend = setupPy !== undefined || Boolean(pyproject["build-system"] && (name ?? project));
  const builds = isApplication ? "no" : hasBackend ? "yes" : (name ?? project) ? "perhaps" : "no";
  const hatch = HATCH_ENVIRONMENTS.flatMap((each) => tool.hatch?.envs[each] ?? []).slice(0, 1);
  return {
    folder,
    name: name && normalisedName(name),
    builds,
    isDynamic: builds !== "no" && !poetry && (project?.dynamic.some((key) => key.endsWith("dependencies")) ?? true),
    isWorkspace: tool.uv?.workspace !== undefined,
    requiresPython: project?.["requires-python"] ?? poetry?.requiresPython ?? inSetup("python_requires") ?? "",
    dependencies: tidy(project?.dependencies.length ? project.dependencies : (poetry?.dependencies ?? [])),
    extras: byName([...Object.entries(project?.["optional-dependencies"] ?? {}), ...(poetry?.extras ?? [])]),
    groups: byName([...groupsOf(pyproject), ...(poetry?.groups ?? [])]),
    forHatch: {
      extras: hatch.flatMap(({ features }) => features.map(normalisedName)),
      requirements: tidy(hatch.flatMap((each) => [...each.dependencies, ...each["extra-dependencies"]])),
    },
    overrides: tidy(tool.uv?.["override-dependencies"] ?? []),
    fromGit: Object.entries(tool.uv?.sources ?? {}).flatMap(([key, { git }]) => (git ? normalisedName(key) : [])),
  };
}
