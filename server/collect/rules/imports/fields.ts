import { z } from "zod";
import { describeIssues, isObject, orElse, parseJson, Refusal } from "../../../engine/base";
import { readDate } from "./dates";

export function refuse(cause: string): never {
  throw new Refusal("bad_input", cause);
}

/** `Base Commit`, `baseCommit` and `base_commit` are one field. */
export const fieldName = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

const isBlank = (value: unknown): boolean => value == null || (typeof value === "string" && !/\S/.test(value));

/** The names of the fields that hold something. */
export function filledFields(value: unknown): Set<string> {
  return new Set(
    Object.entries(isObject(value) ? value : {}).flatMap(([key, each]) => (isBlank(each) ? [] : fieldName(key))),
  );
}

/** An object whose keys may be in any letter case, and whose null or blank values count as left out. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const names = new Map(Object.keys(shape).map((name) => [fieldName(name), name]));
  const withOwnNames = (value: unknown, context: z.RefinementCtx): unknown => {
    if (!isObject(value)) return value;
    const renamed: Record<string, unknown> = {};
    for (const [key, each] of Object.entries(value)) {
      const name = names.get(fieldName(key));
      if (name === undefined || isBlank(each)) continue;
      if (name in renamed && renamed[name] !== each) {
        context.addIssue({ code: "custom", path: [name], message: "is given twice, in two spellings" });
      }
      renamed[name] = each;
    }
    return renamed;
  };
  return z.preprocess(withOwnNames, z.object(shape, { error: "must be an object" }));
}

/** The causes name fields and never quote their values, which may be keys. */
export function readFields<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const parsed = schema.safeParse(value);
  return parsed.success ? parsed.data : refuse(describeIssues(parsed.error.issues.slice(0, 3)));
}

const mustBe = (what: string): { error: (issue: { input?: unknown }) => string } => ({
  error: ({ input }) => (input === undefined ? "is missing" : `must be ${what}`),
});

export const text = z.string(mustBe("text"));

/** Text that a careless writer may have left as a number, such as a version. */
export const label = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "bigint" ? String(value) : value),
  text.trim(),
);

export const serialNumber = z.preprocess(
  (value) => {
    const digits = /^#?(\d+|\d{1,3}(?:,\d{3})+)(?:\.0)?$/.exec(
      typeof value === "object" ? "" : String(value).trim(),
    )?.[1];
    return digits === undefined ? value : Number(digits.replaceAll(",", ""));
  },
  z.int(mustBe("a whole number")).positive("must be above 0"),
);

export const flag = z.preprocess(
  (value) => (value === undefined || typeof value === "object" ? value : String(value).trim()),
  z.stringbool(mustBe("true or false")),
);

export const commitHash = text
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{7,64}$/, "must be a commit's hash, in hex");

export const date = z.unknown().transform((value, context) => {
  const reading = readDate(value);
  if ("date" in reading) return reading.date;
  context.addIssue({ code: "custom", message: reading.problem });
  return z.NEVER;
});

// A string that is never closed matches too, or each quote in it would start another search.
const PYTHON_STRING = /'[^'\\]*(?:\\.[^'\\]*)*'?|"[^"\\]*(?:\\.[^"\\]*)*"?/g;

/** A list of strings as Python prints it, or undefined. */
function pythonList(text: string): unknown {
  const asJson = (literal: string): string =>
    `"${literal.slice(1, -1).replace(/\\x(?=[0-9a-f]{2})|\\.|"/gi, (part) => ({ "\\x": "\\u00", "\\'": "'", '"': '\\"' })[part] ?? part)}"`;
  return orElse(() => parseJson(text.replace(PYTHON_STRING, asJson)), undefined);
}

function asList(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*\[/.test(value)) return Array.isArray(value) ? value : [value];
  return orElse(() => parseJson(value), undefined) ?? pythonList(value) ?? value;
}

/** An array, JSON of one in a string, or one item alone. */
export function list<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess(asList, z.array(item, mustBe("a list, or one that is written as text"))).default([]);
}

const REPOSITORY = /^([A-Za-z0-9][\w-]{0,38})\/((?!\.+$)[\w.-]{1,100})$/;
const GITHUB_URL = /^(?:https?:\/\/)?(?:(?:www\.)?github\.com|api\.github\.com\/repos)\/([^/]+\/[^/]+)(?:\/(.*))?$/i;

interface GitHubAddress {
  /** `owner/name`. */
  repo: string;
  /** What follows it, such as `issues/7`. */
  rest: string;
}

/** Unlike `repoFromUrl`, it mends nothing and takes no other host: the result is cloned. */
export function readGitHubAddress(address: string): GitHubAddress | null {
  const trimmed = address.trim();
  const [, path = trimmed, rest = ""] = GITHUB_URL.exec(trimmed.replace(/[#?].*/s, "")) ?? [];
  const repo = path.replace(/\.git$/i, "");
  return REPOSITORY.test(repo) ? { repo, rest } : null;
}

export const gitHubAddress = text.transform((address, context) => {
  const read = readGitHubAddress(address);
  if (!read) context.addIssue({ code: "custom", message: "must name a repository on github.com, as owner/name" });
  return read ?? z.NEVER;
});

export function issueNumberIn({ rest }: GitHubAddress): number | null {
  return Number(/^(?:issues|pull)\/(\d{1,9})(?:\/|$)/i.exec(rest)?.[1]) || null;
}

export const issueUrl = (repo: string, number: number): string => `https://github.com/${repo}/issues/${number}`;
export const pullUrl = (repo: string, number: number): string => `https://github.com/${repo}/pull/${number}`;
