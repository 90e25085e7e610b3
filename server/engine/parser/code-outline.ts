import type { Node } from "web-tree-sitter";
import type { Grammar } from "../checks/localisation/touched";
import { type Binding, type CodeOutline, type Rows, wordsIn } from "../probe/outline";
import { FUNCTION_VALUES, outlineOf } from "./outline";

// No two grammars use one of these names for different things, so all share the lists.
const KINDS: Record<Exclude<Binding["kind"], "field">, string> = {
  function: `function_declaration generator_function_declaration method_definition function_definition
    method_declaration function_item`,
  value: `variable_declarator assignment assignment_expression field_definition public_field_definition
    const_item static_item const_spec var_spec field_declaration`,
  type: `class_declaration abstract_class_declaration class_definition interface_declaration
    enum_declaration type_alias_declaration struct_item enum_item type_spec`,
  list: "import_statement import_from_statement import_declaration use_declaration export_clause",
};
const KIND_OF = new Map(
  Object.entries(KINDS).flatMap(([kind, types]) => wordsIn(types).map((type) => [type, kind as Binding["kind"]])),
);
const KEYWORDS = new Set(["import", "from", "as", "use", "type", "static", "pub"]);
const CONSTRUCTORS = ["__init__", "constructor"];

const rowsOf = (node: Node): Rows => ({ firstRow: node.startPosition.row, lastRow: node.endPosition.row });

function ownerName(node: Node): string | undefined {
  let owner = node.parent;
  while (owner && KIND_OF.get(owner.type) !== "type") owner = owner.parent;
  return owner?.childForFieldName("name")?.text;
}

/** The names that an import or an export list gives, without the modules that they come from. */
function listedNames(node: Node): string[] {
  const text = node.text.replace(/\bfrom\b\s*\S+/, "");
  // Python's `import os.path` gives the first name, and a path in other languages the last.
  const names = wordsIn(node.type === "import_statement" ? text : text.replace(/\b\w+(?:[./]|::)/g, ""));
  return names.filter((name) => !KEYWORDS.has(name));
}

function bindingsOf(node: Node, isLocal: boolean): Binding[] {
  const kind = KIND_OF.get(node.type) as Binding["kind"];
  const rows = rowsOf(node);
  if (kind === "list") return isLocal ? [] : listedNames(node).map((name) => ({ name, kind, ...rows }));
  const target = ["name", "left", "property"].map((field) => node.childForFieldName(field)).find(Boolean)?.text ?? "";
  const names = /^[[{(]|,/.test(target) ? wordsIn(target) : wordsIn(target).slice(-1);
  if (isLocal)
    return /^(self|this)\.[#\w$]+$/.test(target) ? names.map((name) => ({ name, kind: "field", ...rows })) : [];

  const value = node.childForFieldName("value") ?? node.childForFieldName("right");
  const callable = kind === "function" ? node : value && FUNCTION_VALUES.includes(value.type) ? value : null;
  if (!callable) return names.map((name) => ({ name, kind: value?.type === "class" ? "type" : kind, ...rows }));
  const headRow = callable.childForFieldName("parameters")?.endPosition.row ?? rows.firstRow;
  // A constructor is called by its class's name.
  return names.map((name) => ({
    name: (CONSTRUCTORS.includes(name) && ownerName(node)) || name,
    kind: "function",
    ...rows,
    headRow,
  }));
}

export function codeOutlineOf(root: Node, grammar: Grammar): CodeOutline {
  const named = outlineOf(root, grammar).filter(({ parent }) => !parent);
  // A callback is a function too, but not one that only wraps a module's named functions.
  const callbacks = root
    .descendantsOfType(FUNCTION_VALUES)
    .map(rowsOf)
    .filter((rows) => rows.lastRow > rows.firstRow)
    .filter((rows) => !named.some(({ firstRow, lastRow }) => firstRow <= rows.lastRow && lastRow >= rows.firstRow));
  const functions = [...named, ...callbacks].map(({ firstRow, lastRow }) => ({ firstRow, lastRow }));

  const isInBody = new Array<boolean>(root.endPosition.row + 1).fill(false);
  for (const { firstRow, lastRow } of functions) isInBody.fill(true, firstRow + 1, lastRow + 1);
  const bindings = root.descendantsOfType([...KIND_OF.keys()]).flatMap((node) => {
    // Its decorators are a function's first rows.
    const { row } = (node.parent?.type === "decorated_definition" ? node.parent : node).startPosition;
    return bindingsOf(node, isInBody[row] === true);
  });
  return { functions, bindings };
}
