import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import typescript from "highlight.js/lib/languages/typescript";
import { createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const LONGEST_HIGHLIGHTED = 20_000;

const lowlight = createLowlight({ dockerfile, go, java, json, python, rust, typescript });
lowlight.registerAlias({ typescript: ["js", "javascript", "jsx", "mjs", "cjs"] });

/** Code as coloured text nodes, never as HTML. `language` is a name or a file's extension. */
export function highlight(code: string, language: string | undefined): ReactNode {
  if (!language || !lowlight.registered(language) || code.length > LONGEST_HIGHLIGHTED) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
}
