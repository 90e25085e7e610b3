import type { Node } from "web-tree-sitter";
import { clip, squeezeSpaces } from "../base/text";
import type { Grammar } from "../checks/localisation/score";
import type { Damage } from "../probe/survey";
import { around, CALLS, calleeOf, FUNCTIONS, field, isField, isProse, STRINGS, setOf, stretchesOf } from "./syntax";

interface Dialect {
  truth(value: boolean): string;
  /** A condition with this value. A compiler may refuse a variable that is no longer used. */
  settled(condition: string, value: boolean): string;
  /** Stands for any value. A language with static types has none. */
  nothing?: string;
  noStatement: string;
}

const COMPILED: Dialect = {
  truth: String,
  settled: (condition, value) => `(${value} ${value ? "||" : "&&"} (${condition}))`,
  noStatement: "{}",
};
const JAVASCRIPT: Dialect = { ...COMPILED, settled: (_condition, value) => String(value), nothing: "undefined" };
const pythonTruth = (value: boolean): string => (value ? "True" : "False");

const DIALECTS: Record<Grammar, Dialect> = {
  python: {
    truth: pythonTruth,
    settled: (_condition, value) => pythonTruth(value),
    nothing: "None",
    noStatement: "pass",
  },
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  java: COMPILED,
  rust: COMPILED,
  go: COMPILED,
};

const pairsOf = (list: string): Map<string, string> =>
  new Map(
    list.split(", ").flatMap((pair): [string, string][] => {
      const [a = "", b = ""] = pair.split(" ~ ");
      return [
        [a, b],
        [b, a],
      ];
    }),
  );
const BOUNDS_AND_SUMS = pairsOf("< ~ <=, > ~ >=, + ~ -, * ~ /, += ~ -=");
const OPPOSITES = pairsOf("== ~ !=, === ~ !==, is ~ is not, in ~ not in");
const TWIN_CALLS = pairsOf("min ~ max, any ~ all, some ~ every, anyMatch ~ allMatch");

const OPERATIONS = setOf(`binary_expression binary_operator boolean_operator comparison_operator augmented_assignment
  augmented_assignment_expression assignment_expression assignment_statement compound_assignment_expr`);
const BRANCHES = setOf("if_statement elif_clause if_expression ternary_expression");
const LOOPS = setOf("while_statement while_expression");
const STATEMENTS = setOf(`expression_statement raise_statement throw_statement break_statement continue_statement
  delete_statement assignment_statement inc_statement dec_statement defer_statement`);
const NUMBERS = setOf(`integer float number int_literal float_literal integer_literal decimal_integer_literal
  decimal_floating_point_literal`);
const NO_VALUE = /^(None|null|undefined)$/;
const LONGEST_QUOTATION = 60;

const quoted = (code: string): string => `\`${clip(squeezeSpaces(code), LONGEST_QUOTATION)}\``;
const isLiteral = ({ type, text }: Node): boolean =>
  NUMBERS.has(type) || STRINGS.has(type) || /^(true|false)$/i.test(text) || NO_VALUE.test(text);

function conditionOf(node: Node | null): Node | undefined {
  if (!node) return undefined;
  // Python's is `a if condition else b`, and in a comprehension `if condition`.
  const unnamed = { conditional_expression: 1, if_clause: 0 }[node.type];
  const branching = BRANCHES.has(node.type) || LOOPS.has(node.type) ? field(node, "condition") : undefined;
  const condition = unnamed === undefined ? branching : (node.namedChild(unnamed) ?? undefined);
  if (condition?.type.startsWith("let_")) return undefined;
  return condition?.type === "parenthesized_expression" ? (condition.firstNamedChild ?? undefined) : condition;
}

const branchOn = (node: Node): Node | undefined =>
  [node.parent, node.parent?.parent].find((outer) => outer && conditionOf(outer)?.id === node.id) ?? undefined;

/** Without it, every use of the variable would fail, which shows nothing. */
function bindsAName(statement: Node): boolean {
  const first = statement.firstNamedChild;
  const target = first?.type === "assignment" ? field(first, "left") : undefined;
  if (!target || target.type === "attribute" || target.type === "subscript") return false;
  const scope = around(statement, FUNCTIONS);
  const earlier = scope?.descendantsOfType("identifier", scope.startPosition, statement.startPosition) ?? [];
  return !earlier.some(({ text, startIndex }) => text === target.text && startIndex < statement.startIndex);
}

/** Whether the function ends there anyway, or the node only holds other statements. */
function isNoStep(node: Node): boolean {
  if (node.type === "return_statement")
    return node.nextNamedSibling === null && FUNCTIONS.has(node.parent?.parent?.type ?? "");
  return /^(if|while|for|loop|match)_expression$|^ellipsis$/.test(node.firstNamedChild?.type ?? "") || bindsAName(node);
}

type Spoil = (target: Node, text: string, change?: string) => void;

function spoilOperation(node: Node, spoil: Spoil): void {
  const [left, right] = [node.firstNamedChild, node.lastNamedChild];
  const signs = node.children.filter(({ isNamed }) => !isNamed);
  for (const sign of signs) {
    if (left && right && /^(&&|\|\||\?\?|and|or)$/.test(sign.type)) {
      spoil(node, `(${left.text})`, `${quoted(node.text)} is only ${quoted(left.text)}.`);
      spoil(node, `(${right.text})`, `${quoted(node.text)} is only ${quoted(right.text)}.`);
    }
    // Settling a branch both ways already shows all that turning its condition round would.
    const other = BOUNDS_AND_SUMS.get(sign.type) ?? (branchOn(node) ? undefined : OPPOSITES.get(sign.type));
    const joinsText = sign.type.startsWith("+") && node.descendantsOfType([...STRINGS]).length > 0;
    if (other && !joinsText) spoil(sign, other, `In ${quoted(node.text)}, \`${sign.type}\` becomes \`${other}\`.`);
  }
}

function spoilValue(node: Node, { truth, nothing }: Dialect, spoil: Spoil): void {
  const { type, text, parent } = node;
  if (NUMBERS.has(type)) {
    const digits = /^\d{1,15}(?![\dxob_])/i.exec(text)?.[0];
    if (digits) spoil(node, Number(digits) + 1 + text.slice(digits.length));
  } else if (/^(true|false|boolean_literal)$/.test(type)) {
    if (node.isNamed && !branchOn(node)) spoil(node, truth(/^f/i.test(text)));
  } else if (STRINGS.has(type)) {
    // A test must not depend on a message's words, and a module's name is no value.
    const call = around(node, CALLS);
    const isModule = parent?.type === "export_statement" || (call && /^(require|import)$/.test(calleeOf(call)));
    const end = (stretchesOf(node).at(-1)?.endIndex ?? node.endIndex - 1) - node.startIndex;
    const isOneLine = node.startPosition.row === node.endPosition.row;
    if (!isProse(node) && !isModule && isOneLine) spoil(node, `${text.slice(0, end)}_${text.slice(end)}`);
  } else if (TWIN_CALLS.has(text) && /^\s*\(/.test((node.nextSibling ?? parent?.nextSibling)?.text ?? "")) {
    if (node.childCount === 0) spoil(node, TWIN_CALLS.get(text) as string);
  }
  const isGiven = /^(keyword_argument|pair)$/.test(parent?.type ?? "") && isField(node, "value");
  const isReturned = parent?.type === "return_statement" && node.isNamed;
  if (nothing && (isGiven || isReturned) && !isLiteral(node)) spoil(node, nothing);
}

/** The ways to spoil this node itself: its condition, its bounds, its value, or leaving it out. */
export function damagesTo(node: Node, grammar: Grammar): Damage[] {
  const dialect = DIALECTS[grammar];
  const damages: Damage[] = [];
  const spoil: Spoil = (target, text, change = `${quoted(target.text)} becomes ${quoted(text)}.`) =>
    void damages.push({ start: target.startIndex, end: target.endIndex, row: target.startPosition.row, text, change });

  const branch = node.isNamed ? branchOn(node) : undefined;
  for (const value of !branch ? [] : LOOPS.has(branch.type) ? [false] : [false, true]) {
    const change = `The condition ${quoted(node.text)} is always ${value}.`;
    if (node.text !== dialect.truth(value)) spoil(node, dialect.settled(node.text, value), change);
  }
  if (OPERATIONS.has(node.type)) spoilOperation(node, spoil);
  const isNegation = node.type === "not_operator" || (node.type === "unary_expression" && node.text.startsWith("!"));
  if (isNegation && !branch) spoil(node, node.lastNamedChild?.text ?? "");
  const isBareReturn = node.type === "return_statement" && NO_VALUE.test(node.firstNamedChild?.text ?? "None");
  const isStep = (STATEMENTS.has(node.type) || isBareReturn) && around(node, FUNCTIONS) && !isNoStep(node);
  if (isStep) spoil(node, dialect.noStatement, `${quoted(node.text)} is left out.`);
  spoilValue(node, dialect, spoil);
  return damages;
}
