import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { squeezeSpaces } from "../base/text";
import { elementsAt } from "../base/xml";

/** A part of a manifest that bears on how tests run. Both methods throw on text that can't be parsed. */
export interface Section {
  name: string;
  /** The project's code depends on it too, so where the fix changes it, a patch may change it in any way. */
  shared: boolean;
  /** How an exported script, which has awk and no parser, finds it. */
  inAwk: {
    syntax: "json" | "toml" | "xml" | "lines";
    /** Matches the keys above each of its values, each followed by a dot, or else its first line. */
    starts: string;
    /** Matches the line after its last. */
    ends?: string;
    /** Whether a patch may add names to it. */
    grows?: boolean;
  };
  read(text: string): unknown;
  /** The patched text, with this section as the original has it. */
  restore(patched: string, original: string): string;
}

/** The sections of the files that have this name. */
export type Manifest = readonly [name: RegExp, sections: readonly Section[]];

type TomlTable = Record<string, unknown>;
interface Syntax {
  syntax: "json" | "toml";
  parse(text: string): TomlTable;
  print(table: TomlTable): string;
}

const withoutBom = (text: string): string => text.replace(/^\uFEFF/, "");

export const TOML: Syntax = { syntax: "toml", parse: (text) => parseToml(withoutBom(text)), print: stringifyToml };

export const JSON_WITH_COMMENTS: Syntax = {
  syntax: "json",
  parse(text) {
    const errors: ParseError[] = [];
    const table = parseJsonc(withoutBom(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) throw new SyntaxError("The file is not JSON.");
    return table ?? {};
  },
  print: (table) => `${JSON.stringify(table, null, 2)}\n`,
};

const valueAt = (table: unknown, path: readonly string[]): unknown =>
  path.reduce((found, key) => (found as TomlTable | undefined)?.[key], table);

function withValue(table: TomlTable, [key = "", ...rest]: readonly string[], value: unknown): TomlTable {
  const inner = rest.length > 0 ? withValue((table[key] ?? {}) as TomlTable, rest, value) : value;
  return Object.fromEntries(Object.entries({ ...table, [key]: inner }).filter(([, each]) => each !== undefined));
}

/** `merge` gives what the key is to hold, where that is more than the original's value. */
export function keySection(
  { syntax, parse, print }: Syntax,
  name: string,
  shared: boolean,
  merge?: (patched: unknown, original: unknown) => unknown,
): Section {
  const path = name.split(".");
  const read = (text: string): unknown => valueAt(parse(text), path);
  const restore = (patched: string, original: string): string =>
    print(withValue(parse(patched), path, merge ? merge(read(patched), read(original)) : read(original)));
  const inAwk = { syntax, starts: `^${path.join("[.]")}[.]`, grows: merge !== undefined };
  return { name, shared, inAwk, read, restore };
}

/** A section that is whatever a pattern matches, in a file whose order doesn't matter. */
export function textSection(name: string, shared: boolean, pattern: RegExp, starts: RegExp, ends: RegExp): Section {
  // Python ends a line at any of these.
  const plain = (text: string): string => withoutBom(text).replace(/\r\n|[^\P{Cc}\t]|[\u2028\u2029]/gu, "\n");
  const read = (text: string): string[] => (plain(text).match(pattern) ?? []).map((part) => part.trim());
  const restore = (patched: string, original: string): string =>
    `${[plain(patched).replace(pattern, ""), ...read(original)].join("\n")}\n`;
  return { name, shared, inAwk: { syntax: "lines", starts: starts.source, ends: ends.source }, read, restore };
}

function rootOf(text: string): XmlElement | undefined {
  return text === "" ? undefined : (parseXml(text, { includeOffsets: true }).root ?? undefined);
}

/** An element's meaning, without its layout and comments. */
export function outline(element: XmlElement): unknown {
  const inner = element.children.filter((child) => child instanceof XmlElement);
  return [element.name, { ...element.attributes }, inner.length > 0 ? inner.map(outline) : squeezeSpaces(element.text)];
}

/** `holders` are the children of the top element that are put back when what `pick` gives has changed. */
export function xmlSection(
  name: string,
  shared: boolean,
  holders: readonly string[],
  pick: (holder: XmlElement) => unknown[] = (holder) => [outline(holder)],
  starts = `^${name}[.]`,
): Section {
  const holdersIn = (text: string): XmlElement[] =>
    elementsAt(rootOf(text), "*").filter((child) => holders.includes(child.name));
  return {
    name,
    shared,
    inAwk: { syntax: "xml", starts },
    read: (text) => holdersIn(text).flatMap(pick),
    restore(patched, original) {
      const official = holdersIn(original).map(({ start, end }) => original.slice(start, end));
      const rest = holdersIn(patched).reduceRight(
        (text, { start, end }) => text.slice(0, start) + text.slice(end),
        patched,
      );
      const closing = rest.lastIndexOf("</", (rootOf(rest)?.end ?? 0) - 1);
      return rest.slice(0, closing) + official.join("\n") + rest.slice(closing);
    },
  };
}

/** A section for each key: first those that only the runner reads, and then the shared ones. */
export const keySections = (syntax: Syntax, ofRunner: readonly string[], shared: readonly string[] = []): Section[] => [
  ...ofRunner.map((name) => keySection(syntax, name, false)),
  ...shared.map((name) => keySection(syntax, name, true)),
];
