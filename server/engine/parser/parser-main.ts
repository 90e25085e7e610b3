// The entry of the parser's thread, bundled as dist/parser/main.js beside the grammars.

import { readFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { parentPort } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { Language, type Node, Parser } from "web-tree-sitter";
import { LIMITS, memoised, sha256 } from "../base";
import { type FunctionSpan, type Grammar, touchedIn } from "../checks/localisation/score";
import { codeOutlineOf, outlineOf } from "./outline";
import type { ParseRequest } from "./parser-thread";
import { surveyOf } from "./survey";

const PAGE_BYTES = 65_536;
const FIRST_PAGES = 512;

// The buggy file is asked for once for the gold patch, and again for each prediction.
const outlines = new LRUCache<string, FunctionSpan[]>({ max: 16 });

const parserFor = memoised(async (grammar: Grammar): Promise<Parser> => {
  const wasm = await readFile(new URL(`tree-sitter-${grammar}.wasm`, import.meta.url));
  return new Parser().setLanguage(await Language.load(wasm));
});

function withTree<Result>(parser: Parser, text: string, read: (root: Node) => Result): Result {
  const tree = parser.parse(text);
  if (!tree) throw new Error("The parser gave no tree.");
  const result = read(tree.rootNode);
  tree.delete();
  return result;
}

function outline(parser: Parser, grammar: Grammar, text: string): FunctionSpan[] {
  const key = `${grammar}:${sha256(text)}`;
  const known = outlines.get(key);
  if (known) return known;
  const spans = withTree(parser, text, (root) => outlineOf(root, grammar));
  outlines.set(key, spans);
  return spans;
}

// V8 would compile the grammars a second time for speed, which takes more memory than parsing does.
setFlagsFromString("--no-wasm-dynamic-tiering");
setFlagsFromString("--no-wasm-tier-up");

await Parser.init({
  wasmMemory: new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: LIMITS.parserMemoryBytes / PAGE_BYTES }),
  printErr: () => {},
});

parentPort?.on("message", async ({ grammar, text, diffs, rows }: ParseRequest) => {
  const parser = await parserFor(grammar);
  parentPort?.postMessage(
    diffs
      ? touchedIn(text, diffs, (source) => outline(parser, grammar, source))
      : withTree(parser, text, (root) => (rows ? surveyOf(root, grammar, rows) : codeOutlineOf(root, grammar))),
  );
});
