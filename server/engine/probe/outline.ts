export interface Rows {
  firstRow: number;
  lastRow: number;
}

/** A name that some lines give a meaning to. */
export interface Binding extends Rows {
  name: string;
  /** A list imports or exports many names. A field is set on `self` or `this`, inside a function. */
  kind: "function" | "value" | "type" | "list" | "field";
  /** Of a function: the last row before its body's statements. */
  headRow?: number;
}

/** What narrowing must know of a file of code. */
export interface CodeOutline {
  /** Those that are in no other function. */
  functions: Rows[];
  bindings: Binding[];
}

export const wordsIn = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];
