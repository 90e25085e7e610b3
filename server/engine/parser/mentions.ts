import type { Node } from "web-tree-sitter";
import { wordsIn } from "../probe/changes";
import type { Mention, Message } from "../probe/survey";
import { around, CALLS, calleeOf, FUNCTIONS, field, isField, isProse, NAMES, setOf, stretchesOf } from "./syntax";

const TYPES = setOf(`class_definition class_declaration abstract_class_declaration interface_declaration
  enum_declaration record_declaration struct_item enum_item trait_item type_spec`);
const MEMBERS = setOf(`public_field_definition field_definition field_declaration enum_assignment enum_variant
  enum_constant property_signature`);
const VALUES = setOf("variable_declarator assignment const_item static_item const_spec var_spec");
const PYTHON_PARAMETERS = setOf("default_parameter typed_parameter typed_default_parameter");
const ACCESSES = setOf("attribute member_expression field_access selector_expression field_expression");
const KEYS = setOf("property_identifier shorthand_property_identifier shorthand_property_identifier_pattern");
const PYTHON_FUNCTIONS = setOf("function_definition");
const RUST_IMPLEMENTATIONS = setOf("impl_item");

const nameOf = (node: Node | undefined): string[] => wordsIn(field(node, "name")?.text ?? "");

/** Its name is chosen by what it stands in for. */
function overrides(definition: Node): boolean {
  const whole = definition.parent?.type === "decorated_definition" ? definition.parent : definition;
  const head = whole.text.slice(0, (field(definition, "name")?.startIndex ?? 0) - whole.startIndex);
  return /\boverride\b/i.test(head) || field(around(definition, RUST_IMPLEMENTATIONS), "trait") !== undefined;
}

function roleOf(node: Node): Pick<Mention, "kind" | "owners" | "callee"> {
  const outer = node.parent as Node;
  const ofClass = (): string[] => [...nameOf(around(node, TYPES)), "cls", "replace"];
  if (outer.type === "keyword_argument" && isField(node, "name")) {
    return { kind: null, callee: wordsIn(calleeOf(around(node, CALLS) ?? outer)).at(-1) };
  }
  // Only in Python can a caller name a parameter.
  const isParameter = PYTHON_PARAMETERS.has(outer.type)
    ? outer.firstChild?.id === node.id
    : outer.type === "parameters";
  const owner = isParameter ? nameOf(around(node, PYTHON_FUNCTIONS)) : [];
  if (owner.length > 0)
    return { kind: "parameter", owners: owner[0] === "__init__" ? [...owner, ...ofClass()] : owner };

  if (ACCESSES.has(outer.type) && outer.lastChild?.id === node.id) {
    if (isField(outer, "function")) return { kind: null };
    return { kind: isField(outer, "left") || /^(self|this)\./.test(outer.text) ? "attribute" : "key" };
  }
  if (isField(node, "name", "left", "property")) {
    if (FUNCTIONS.has(outer.type)) return { kind: overrides(outer) ? null : "function" };
    if (TYPES.has(outer.type)) return { kind: "type" };
    if (MEMBERS.has(outer.type)) return { kind: "attribute" };
    if (VALUES.has(outer.type) && !around(node, FUNCTIONS)) {
      if (around(node, TYPES)) return { kind: "attribute", owners: ofClass() };
      return { kind: FUNCTIONS.has(field(outer, "value")?.type ?? "") ? "function" : "value" };
    }
  }
  return { kind: KEYS.has(node.type) ? "key" : null };
}

const placeOf = ({ startIndex: start, endIndex: end, startPosition, text }: Node): Omit<Mention, "kind"> => ({
  name: text,
  row: startPosition.row,
  start,
  end,
});

/** Of a name, or of a string that may be a key or a path. */
export function mentionAt(node: Node): Mention | null {
  if (NAMES.has(node.type)) {
    const mention = { ...placeOf(node), ...roleOf(node) };
    return mention.name.startsWith("#") ? null : mention;
  }
  const [only, another] = stretchesOf(node);
  if (!only || another || isProse(node)) return null;
  return { ...placeOf(only), isQuoted: true, kind: /^[a-z_][\w-]+$/i.test(only.text) ? "key" : null };
}

const TELLING =
  /err|exception|warn|log|panic|fail|reject|print|bail|anyhow|m(e?ssa|s)g|reason|detail|text|content|output/i;
const MATCHING = /(includes|contains|match|search|compile|regex\w*|index_?of|(starts|ends)_?with|has(pre|suf)fix)$/i;
const CONSTANT = /^[A-Z][A-Z\d_]+$/;
const TELLERS = setOf("raise_statement throw_statement return_statement return_expression");
const STOPS = /^(block|statement_block|module|program|source_file)$/;
const WORDS_OF_A_SENTENCE = 4;

/** Null for a text that the code looks for, and for one that may be a command, a header or a query. */
export function messageAt(string: Node): Message | null {
  const outer = string.parent as Node;
  const call = around(string, CALLS);
  const isCompared = outer.type === "comparison_operator" || /^[!=]==?$/.test(field(outer, "operator")?.type ?? "");
  if (!isProse(string) || isCompared || (call && MATCHING.test(calleeOf(call)))) return null;

  const stretches = stretchesOf(string);
  const text = stretches.map(({ text }) => text).join(" ");
  let isTold =
    (text.match(/\b[a-z]{2,}\b/g)?.length ?? 0) >= WORDS_OF_A_SENTENCE &&
    !/\b(SELECT|INSERT|UPDATE|DELETE|CREATE) /.test(text);
  for (let node: Node | null = outer; node && !isTold && !STOPS.test(node.type); node = node.parent) {
    const label = CALLS.has(node.type)
      ? calleeOf(node)
      : (field(node, "name") ?? field(node, "key") ?? field(node, "left"))?.text;
    isTold =
      TELLERS.has(node.type) || TELLING.test(label ?? "") || (!CALLS.has(node.type) && CONSTANT.test(label ?? ""));
  }
  const spans = stretches.map(({ startIndex: start, endIndex: end }) => ({ start, end }));
  return isTold ? { row: string.startPosition.row, stretches: spans } : null;
}
