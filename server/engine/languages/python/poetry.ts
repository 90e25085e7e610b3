import { z } from "zod";
import { squeezeSpaces } from "../../base/text";
import { normalisedName } from "./metadata";
import { nameIn } from "./requirements";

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

export const poetrySchema = z.object({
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
export function readPoetry(poetry: z.infer<typeof poetrySchema>): {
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
