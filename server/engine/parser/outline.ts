import type { Node } from "web-tree-sitter";
import { clip, squeezeSpaces } from "../base/text";
import type { FunctionSpan, Grammar } from "../checks/localisation/score";
import { type Binding, type CodeOutline, type Rows, wordsIn } from "../probe/changes";
import { field } from "./syntax";

/** A function, or a scope that only lends its name to the functions in it. */
interface Definition {
  name: string | undefined;
  isFunction: boolean;
}
type Rules = Record<string, (node: Node) => Definition | undefined>;

const LONGEST_NAME = 200;

const named = (node: Node): Definition => ({ name: field(node, "name")?.text, isFunction: true });
const scope = (node: Node): Definition => ({ name: field(node, "name")?.text, isFunction: false });
const withoutGenerics = (type = ""): string => type.replace(/[<[].*/s, "").replace(/^[*&]/, "");

const FUNCTION_VALUES = ["arrow_function", "function_expression", "generator_function"];
const SCOPE_VALUES = ["class", "object"];

/** JavaScript names most functions by what holds them: `const run = () => …`, or `{ run: function () … }`. */
const holder =
  (nameField: string, valueField: string) =>
  (node: Node): Definition | undefined => {
    const value = field(node, valueField);
    const isFunction = FUNCTION_VALUES.includes(value?.type ?? "");
    if (!isFunction && !SCOPE_VALUES.includes(value?.type ?? "")) return undefined;
    return { name: field(node, nameField)?.text ?? "default", isFunction };
  };

const JAVASCRIPT: Rules = {
  function_declaration: named,
  generator_function_declaration: named,
  method_definition: named,
  class_declaration: scope,
  variable_declarator: holder("name", "value"),
  assignment_expression: holder("left", "right"),
  pair: holder("key", "value"),
  export_statement: holder("name", "value"),
  field_definition: holder("property", "value"),
};

const TYPESCRIPT: Rules = {
  ...JAVASCRIPT,
  abstract_class_declaration: scope,
  internal_module: scope,
  public_field_definition: holder("name", "value"),
};

/** Overloads are told apart by their parameters' types. */
function javaMethod(node: Node): Definition {
  const types = (field(node, "parameters")?.namedChildren ?? [])
    .filter((parameter) => parameter.type.endsWith("_parameter"))
    .map((parameter) => field(parameter, "type")?.text.replace(/^([^<]*)<.*>/s, "$1") ?? "...");
  return { name: `${field(node, "name")?.text}(${types.join(", ")})`, isFunction: true };
}

function pythonDefinition(node: Node): Definition | undefined {
  const definition = node.type === "decorated_definition" ? field(node, "definition") : node;
  // Decorators are part of what they decorate, so the outer node stands for both.
  if (!definition || node.parent?.type === "decorated_definition") return undefined;
  return definition.type === "function_definition" ? named(definition) : scope(definition);
}

const RULES: Record<Grammar, Rules> = {
  javascript: JAVASCRIPT,
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  python: {
    decorated_definition: pythonDefinition,
    function_definition: pythonDefinition,
    class_definition: pythonDefinition,
  },
  java: {
    method_declaration: javaMethod,
    constructor_declaration: javaMethod,
    compact_constructor_declaration: named,
    class_declaration: scope,
    interface_declaration: scope,
    enum_declaration: scope,
    enum_constant: scope,
    record_declaration: scope,
  },
  rust: {
    function_item: named,
    mod_item: scope,
    trait_item: scope,
    impl_item(node) {
      const type = withoutGenerics(field(node, "type")?.text);
      const trait = field(node, "trait")?.text;
      return { name: trait ? `<${type} as ${trait}>` : type, isFunction: false };
    },
  },
  go: {
    function_declaration: named,
    method_declaration(node) {
      const receiver = withoutGenerics(field(field(node, "receiver")?.firstNamedChild, "type")?.text);
      return { name: `${receiver}.${field(node, "name")?.text}`, isFunction: true };
    },
  },
};

/** The named functions of a syntax tree, each before those inside it. */
export function outlineOf(root: Node, grammar: Grammar): FunctionSpan[] {
  const rules = RULES[grammar];
  const spans: FunctionSpan[] = [];
  const open: { name: string; endIndex: number; within?: FunctionSpan }[] = [];
  for (const node of root.descendantsOfType(Object.keys(rules))) {
    const definition = rules[node.type]?.(node);
    if (!definition?.name) continue;
    while ((open.at(-1)?.endIndex ?? Number.POSITIVE_INFINITY) <= node.startIndex) open.pop();
    const around = open.at(-1);
    const name = clip((around ? `${around.name}.` : "") + squeezeSpaces(definition.name), LONGEST_NAME);
    const span = { name, firstRow: node.startPosition.row, lastRow: node.endPosition.row, parent: around?.within };
    // Inside a function, one that fits on a line is just a line of that function.
    const counts = definition.isFunction && !(span.parent && span.firstRow === span.lastRow);
    if (counts) spans.push(span);
    open.push({ name, endIndex: node.endIndex, within: counts ? span : span.parent });
  }
  return spans;
}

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
