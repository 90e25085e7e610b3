import type { Span } from "../base/quotations";
import type { NeedKind } from "../task/probe";

export interface Replacement extends Span {
  text: string;
}

/** One way to spoil a line. */
export interface Damage extends Replacement {
  /** From 0. */
  row: number;
  change: string;
}

/** One place where a name stands. */
export interface Mention extends Span {
  name: string;
  row: number;
  /** What the code here makes of it. Null where it is only used, or is local. */
  kind: Exclude<NeedKind, "file" | "message"> | null;
  /** Of a parameter or a field, what is called to give it. */
  owners?: string[];
  /** Of an argument's label, what is called. */
  callee?: string;
  /** It is a string's whole text, and so may be a path. */
  isQuoted?: boolean;
}

/** A text that the code tells someone. */
export interface Message {
  row: number;
  /** The stretches between the values that are put in. */
  stretches: Span[];
}

/** What probing must know of the rows of a file that a fix changes. */
export interface Survey {
  /** Each row without what can't matter, such as comments and types. */
  code: Record<number, string>;
  damages: Damage[];
  mentions: Mention[];
  messages: Message[];
  /** Every name in the whole file. */
  names: string[];
}

/** No two of the replacements may overlap. */
export function replaced(text: string, replacements: readonly Replacement[]): string {
  const inOrder = replacements.toSorted((a, b) => a.start - b.start);
  const pieces = inOrder.map((each, index) => text.slice(inOrder[index - 1]?.end ?? 0, each.start) + each.text);
  return pieces.join("") + text.slice(inOrder.at(-1)?.end ?? 0);
}
