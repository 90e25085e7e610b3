// No two grammars use one of these names for different things, so all share the lists.

import type { Node } from "web-tree-sitter";
import { wordsIn } from "../probe/changes";

export const setOf = (names: string): Set<string> => new Set(wordsIn(names));

export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

export const isField = (node: Node, ...names: string[]): boolean =>
  names.some((name) => node.parent?.childrenForFieldName(name).some((child) => child.id === node.id));

export function around(node: Node, types: ReadonlySet<string>): Node | undefined {
  let outer = node.parent;
  while (outer && !types.has(outer.type)) outer = outer.parent;
  return outer ?? undefined;
}

export const NAMES = setOf(`identifier property_identifier private_property_identifier field_identifier type_identifier
  shorthand_property_identifier shorthand_property_identifier_pattern shorthand_field_identifier`);
export const STRINGS = setOf("string template_string string_literal interpreted_string_literal raw_string_literal");
export const FUNCTIONS = setOf(`function_definition lambda function_declaration generator_function_declaration
  function_expression generator_function arrow_function method_definition method_declaration constructor_declaration
  lambda_expression func_literal function_item closure_expression`);
export const CALLS = setOf(
  "call call_expression new_expression method_invocation object_creation_expression macro_invocation",
);

const IMPORTS = setOf(
  "import_statement import_from_statement future_import_statement import_declaration use_declaration",
);
const TYPES = setOf(`type_annotation type_arguments type_parameters type_alias_declaration type_alias_statement
  ambient_declaration function_signature method_signature abstract_method_signature implements_clause
  accessibility_modifier override_modifier`);
const QUIET_LOG =
  /^(self\.|this\.)?[#_]*(log|logger|logging|console|slog|tracing)(\.|::)(debug|trace)|^(debug|trace)!/i;
const OPENING = 60;

/** What a call calls, as it is written. */
export const calleeOf = (call: Node): string => /^(?:new )?([^(]{0,200})/.exec(call.text)?.[1]?.trim() ?? "";

/** Whether a program does the same without it: a comment, a type, documentation, an import or a line of a debug log. */
export function cannotMatter(node: Node): boolean {
  const { type } = node;
  if (type.endsWith("comment") || IMPORTS.has(type) || TYPES.has(type)) return true;
  if (type === "type") return node.isNamed;
  if (type === "interface_declaration") return !isJavas(node);
  const opening = (): string => node.text.slice(0, OPENING);
  if (type === "export_statement") return /^export (declare|type|interface)\b/.test(opening());
  if (type === "if_statement") return /^if (\w+\.)?TYPE_CHECKING:/.test(opening());
  if (type === "decorated_definition") return /^@(\w+\.)?overload\b/.test(opening());
  if (type === "expression_statement") {
    const isDocumentation = node.namedChildCount === 1 && STRINGS.has(node.firstNamedChild?.type ?? "");
    return isDocumentation || opening().startsWith("__all__") || QUIET_LOG.test(opening());
  }
  const outer = node.parent;
  if (outer?.type === "as_expression" || outer?.type === "satisfies_expression")
    return node.startIndex > outer.startIndex;
  return !node.isNamed && (/^(,|;|->|readonly)$/.test(type) || isTypesSign(node, outer));
}

/** Its methods and constants may run. */
const isJavas = (declaration: Node): boolean =>
  field(declaration, "body")?.namedChildren.some(({ type }) => type.endsWith("_declaration")) ?? false;

function isTypesSign({ type, nextSibling }: Node, outer: Node | null): boolean {
  if (type === ":") return nextSibling?.type === "type";
  return type === "!" ? outer?.type === "non_null_expression" : type === "?" && outer?.type === "optional_parameter";
}

/** The parts of a string that are its own text. */
export const stretchesOf = (string: Node): Node[] =>
  string.namedChildren.filter(({ type }) => /_(content|fragment)$/.test(type));

export const isProse = (node: Node): boolean =>
  STRINGS.has(node.type) && stretchesOf(node).some(({ text }) => /\p{L}{2}[:,.]? | \p{L}{2}|\p{Lo}{2}/u.test(text));
