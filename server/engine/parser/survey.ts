import type { Node } from "web-tree-sitter";
import type { Grammar } from "../checks/localisation/score";
import type { Survey } from "../probe/survey";
import { damagesTo } from "./damage";
import { mentionAt, messageAt } from "./mentions";
import { cannotMatter, NAMES, STRINGS } from "./syntax";

/** Reads these rows of a syntax tree. */
export function surveyOf(root: Node, grammar: Grammar, rows: readonly number[]): Survey {
  const wanted = new Set(rows);
  const countBefore = [0];
  for (let row = 0; row <= root.endPosition.row; row++)
    countBefore.push((countBefore[row] ?? 0) + Number(wanted.has(row)));
  const names = [...new Set(root.descendantsOfType([...NAMES]).map(({ text }) => text))];
  const survey: Survey = { code: {}, damages: [], mentions: [], messages: [], names };

  function addCode(firstRow: number, text: string): void {
    for (const [offset, line] of text.split("\n").entries()) {
      const row = firstRow + offset;
      if (wanted.has(row)) survey.code[row] = (survey.code[row] ?? "") + line;
    }
  }

  function visit(node: Node, outerMatters: boolean): void {
    const { row, column } = node.startPosition;
    if (countBefore[node.endPosition.row + 1] === countBefore[row]) return;
    const matters = outerMatters && !cannotMatter(node);
    const isString = STRINGS.has(node.type) && node.isNamed;
    if (matters) survey.damages.push(...damagesTo(node, grammar).filter((each) => wanted.has(each.row)));
    const mention = wanted.has(row) && (isString || NAMES.has(node.type)) && mentionAt(node);
    if (mention) survey.mentions.push(mention);
    const message = matters && isString && messageAt(node);
    if (message) survey.messages.push(message);

    // In Python, how far a statement is indented says what it belongs to.
    if (matters && grammar === "python" && /^(block|module)$/.test(node.parent?.type ?? "")) addCode(row, `${column}|`);
    if (matters && !isString && node.childCount === 0) addCode(row, node.text);
    for (const child of node.children) {
      const isOwnText = isString && !/^(interpolation|template_substitution)$/.test(child.type);
      // No test should mind a message's words, or which quotes a string has.
      const isQuote = !child.isNamed || /^string_(start|end)$/.test(child.type);
      if (!isOwnText) visit(child, matters);
      else if (matters && !message) addCode(child.startPosition.row, isQuote ? '"' : child.text);
    }
  }
  visit(root, true);
  return survey;
}
